"""Deploys the flows on a Prefect server, and runs them when they are due. `up` starts it."""

import asyncio
import hashlib
import re
import sys
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any
from uuid import UUID

import httpx
from prefect import get_client
from prefect.client.orchestration import PrefectClient
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.sorting import FlowRunSort
from prefect.deployments.runner import RunnerDeployment
from prefect.exceptions import ObjectNotFound
from prefect.runner import Runner
from prefect.schedules import Cron, Interval
from prefect.settings import get_current_settings
from prefect.types.entrypoint import EntrypointType
from pydantic import ValidationError

from fullcycle.errors import FullcycleError
from fullcycle.flows.cycle import cycle
from fullcycle.flows.monitor import monitor
from fullcycle.flows.retrain import retrain
from fullcycle.flows.score import score
from fullcycle.monitoring.schedules import REFRESH, Scheduled, Schedules
from fullcycle.params.time import in_words
from fullcycle.workspace import Workspace

FLOWS: dict[str, Any] = {"monitor": monitor, "retrain": retrain, "cycle": cycle, "score": score}


def deployments(workspace: Workspace) -> dict[str, RunnerDeployment]:
    settings, found = workspace.params.schedule, {}
    # Projects with one name may share a server.
    place = hashlib.sha256(bytes(workspace.root)).hexdigest()[:6]
    name = re.sub(r"\W", "-", f"{workspace.root.name}-{place}")
    for key, each in FLOWS.items():
        when = getattr(settings, key, None)  # scoring needs a source, so a person starts it
        make: Any = Cron if isinstance(when, str) else Interval
        try:
            found[key] = RunnerDeployment.from_flow(
                each,
                name,
                schedules=[make(when, timezone=settings.timezone)] if when else [],
                parameters={"project": str(workspace.root)}
                | ({} if each is score else {"scheduled": True}),
                entrypoint_type=EntrypointType.MODULE_PATH,
            )
        except ValueError as error:
            cause = error.errors()[0]["msg"] if isinstance(error, ValidationError) else error
            raise FullcycleError(
                f"params.yaml: schedule.{key} is {str(when)!r} in the zone {settings.timezone!r}, "
                f"which Prefect refuses: {str(cause)[:200]}"
            ) from None
    return found


async def serve(workspace: Workspace) -> None:
    # Room for one run of each flow, and for another to find that it is not needed.
    runner = Runner(query_seconds=2, prefetch_seconds=0, limit=len(FLOWS) + 1)
    pool, wanted = workspace.params.schedule.work_pool, deployments(workspace)
    async with get_client() as client:
        deploy = partial(_on_pool, client, pool) if pool else runner.aadd_deployment
        ids = {key: await deploy(each) for key, each in wanted.items()}
        del ids["score"]
        await _publish(workspace, client, ids)
        running = asyncio.create_task(asyncio.Event().wait() if pool else runner.start())
        while not (await asyncio.wait([running], timeout=REFRESH.total_seconds()))[0]:
            with suppress(httpx.HTTPError):  # the server is being restarted
                await _publish(workspace, client, ids)
        await running


async def _on_pool(client: PrefectClient, pool: str, deployment: RunnerDeployment) -> UUID:
    try:
        await client.read_work_pool(pool)
    except ObjectNotFound:
        raise FullcycleError(
            f"schedule.work_pool: the Prefect server has no pool {pool!r}. Check PREFECT_API_URL, "
            "or make it with `prefect work-pool create NAME --type process`."
        ) from None
    return await deployment.aapply(work_pool_name=pool)


async def _publish(workspace: Workspace, client: PrefectClient, ids: dict[str, UUID]) -> None:
    """Write the next run times, and drop each missed run that a later one makes pointless."""
    now, page, flows = datetime.now(UTC), (get_current_settings().ui_url or "").rstrip("/"), []
    for key, deployment in ids.items():
        runs = await client.read_flow_runs(
            flow_run_filter=FlowRunFilter.model_validate(
                {
                    "deployment_id": {"any_": [deployment]},
                    "state": {"type": {"any_": ["SCHEDULED"]}},
                }
            ),
            sort=FlowRunSort.EXPECTED_START_TIME_ASC,
        )
        times = {run.id: run.expected_start_time or now for run in runs}
        for missed in [run for run, at in times.items() if at < now][:-1]:
            with suppress(ObjectNotFound):
                await client.delete_flow_run(missed)
        when = getattr(workspace.params.schedule, key)
        flows.append(
            Scheduled(
                flow=key,
                when=f"every {in_words(when)}"
                if isinstance(when, timedelta)
                else when or "by hand",
                next_run=min((at for at in times.values() if at >= now), default=None),
                url=f"{page}/deployments/deployment/{deployment}",
            )
        )
    Schedules(prefect_url=page, flows=flows, written=now).write(Schedules.path(workspace))


if __name__ == "__main__":
    try:
        asyncio.run(serve(Workspace.find()))
    except FullcycleError as error:
        sys.exit(f"Error: {error}")

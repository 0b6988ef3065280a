"""Retraining: snapshot the labelled traffic, run the cycle, and leave the decision to the gate."""

from datetime import UTC, datetime
from pathlib import Path

from prefect import State, flow, task
from prefect.cache_policies import NO_CACHE

from fullcycle.flows.cycle import run_stages
from fullcycle.flows.dvc import dvc
from fullcycle.flows.events import emit
from fullcycle.flows.turns import skipped, turn
from fullcycle.monitoring.check import check
from fullcycle.monitoring.retraining import take_snapshot
from fullcycle.reports.deploy import DeployReport
from fullcycle.workspace import Workspace


@flow(name="fullcycle-retrain")
def retrain(project: str, scheduled: bool = False) -> State | None:
    """A scheduled run heeds the policy's cool-down and least number of new labels."""
    workspace = Workspace(Path(project))
    with turn(workspace, "retrain", scheduled) as needed:
        if not needed:
            return skipped()
        reason = "It was asked for."
        if scheduled:
            plan = check(workspace, scheduled=True).plan
            if plan.action != "retrain":
                return skipped(plan.reason or "No traffic yet.")
            reason = plan.reason
        emit(workspace, "retrain.started", {"reason": reason, "rows": snapshot(project)})
        run_stages(workspace)
        decided = DeployReport.load(workspace)
        emit(workspace, f"retrain.{decided.decision}", decided.model_dump(mode="json"))
    return None


@task(cache_policy=NO_CACHE)
def snapshot(project: str) -> int:
    workspace = Workspace(Path(project))
    rows = take_snapshot(workspace, datetime.now(UTC))
    dvc(workspace.root, "add", workspace.labelled_traffic.name)
    return rows

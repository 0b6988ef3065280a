"""Retraining: snapshot the labelled traffic, run the cycle, and leave the decision to the gate."""

from collections.abc import Iterator
from contextlib import contextmanager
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
from fullcycle.storage import write_text
from fullcycle.workspace import Workspace


@flow(name="fullcycle-retrain")
def retrain(project: str, scheduled: bool = False) -> State | None:
    """A scheduled run heeds the policy's cool-down and least number of new labels."""
    workspace = Workspace(Path(project))
    with turn(workspace, "retrain", scheduled) as needed:
        if not needed:
            return skipped()
        reason = "It was asked for."
        if scheduled and was_cut_short(workspace):
            reason = "The last retraining was cut short."
        elif scheduled:
            plan = check(workspace, scheduled=True).plan
            if plan.action != "retrain":
                return skipped(plan.reason or "No traffic yet.")
            reason = plan.reason
        emit(workspace, "retrain.started", {"reason": reason, "rows": snapshot(project)})
        with under_way(workspace):
            run_stages(workspace)
        decided = DeployReport.load(workspace)
        emit(workspace, f"retrain.{decided.decision}", decided.model_dump(mode="json"))
    return None


def was_cut_short(workspace: Workspace) -> bool:
    """Its labels no longer count as new, so the policy would not ask again."""
    return _mark(workspace).exists()


@contextmanager
def under_way(workspace: Workspace) -> Iterator[None]:
    """A run that fails has ended too. Only a signal or a crash leaves the mark."""
    write_text(_mark(workspace), "")
    try:
        yield
    except Exception:
        _mark(workspace).unlink()
        raise
    _mark(workspace).unlink()


def _mark(workspace: Workspace) -> Path:
    return workspace.cache / "retrain.unfinished"


@task(cache_policy=NO_CACHE)
def snapshot(project: str) -> int:
    workspace = Workspace(Path(project))
    rows = take_snapshot(workspace, datetime.now(UTC))
    dvc(workspace.root, "add", workspace.labelled_traffic.name)
    return rows

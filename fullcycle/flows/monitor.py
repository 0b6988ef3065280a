"""The scheduled check, which acts on what it finds."""

from pathlib import Path

from prefect import State, flow, task
from prefect.cache_policies import NO_CACHE

from fullcycle.flows.events import emit, emit_alerts
from fullcycle.flows.retrain import retrain, was_cut_short
from fullcycle.flows.turns import skipped, turn
from fullcycle.monitoring.check import check
from fullcycle.monitoring.retraining import roll_back
from fullcycle.reports.monitor import MonitorReport
from fullcycle.workspace import Workspace


@flow(name="fullcycle-monitor")
def monitor(project: str, scheduled: bool = False) -> State | None:
    workspace = Workspace(Path(project))
    with turn(workspace, "monitor", scheduled) as needed:
        if not needed:
            return skipped()
        report = check_traffic(project)
        if report.plan.action == "roll_back":
            roll_back(workspace, report)
            emit(
                workspace, "rolled-back", {"version": report.version, "reason": report.plan.reason}
            )
            report = check_traffic(project)
        is_due = report.plan.action == "retrain" or was_cut_short(workspace)
    if is_due:
        retrain(project, scheduled=True)
    return None


@task(cache_policy=NO_CACHE, retries=2, retry_delay_seconds=5)
def check_traffic(project: str) -> MonitorReport:
    workspace = Workspace(Path(project))
    report = check(workspace)
    report.save(workspace)
    emit_alerts(workspace)
    return report

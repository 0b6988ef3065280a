"""Checks the logged traffic."""

from fullcycle.monitoring.check import check
from fullcycle.reports.monitor import MonitorReport
from fullcycle.workspace import Workspace


def run(workspace: Workspace) -> MonitorReport:
    return MonitorReport(version=None) if workspace.in_experiment else check(workspace)

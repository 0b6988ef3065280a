"""Registers the candidate with its model card, and promotes it if it passes the gate."""

from fullcycle.dashboard.card import write_version_card
from fullcycle.release.decision import decide
from fullcycle.release.registry import Registry
from fullcycle.reports.deploy import DeployReport
from fullcycle.workspace import Workspace


def run(workspace: Workspace) -> DeployReport:
    registry = Registry(workspace.registry)
    if workspace.in_experiment:
        reasons = ["An experiment never changes what is live."]
        return DeployReport(
            decision="unchanged", version=registry.history().live, candidate=None, reasons=reasons
        )
    with registry.changing():
        report = decide(workspace, registry)
        if report.candidate:
            write_version_card(workspace, report.candidate)
    return report

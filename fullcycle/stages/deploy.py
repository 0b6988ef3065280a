"""Registers the candidate, and promotes it if it passes the gate."""

from functools import partial

import numpy as np
import polars as pl

from fullcycle.bundle import Bundle
from fullcycle.release.evidence import attach_evidence
from fullcycle.release.gate import Gate
from fullcycle.release.registry import Registry
from fullcycle.reports.audit import AuditReport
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
        history = registry.history()
        number = registry.register(workspace.candidate, partial(attach_evidence, workspace))
        if number == history.live or history.withdrew(number):
            reasons = [
                f"v{number} is already live."
                if number == history.live
                else f"v{number} was rolled back."
            ]
            return DeployReport(
                decision="unchanged", version=history.live, candidate=number, reasons=reasons
            )
        test = pl.read_parquet(workspace.split("test"))
        gate = Gate(Bundle.load(workspace.candidate), test, np.load(workspace.test_scores))
        checks = [gate.beats_baseline(), gate.is_fair(AuditReport.load(workspace))]
        if history.live:
            checks.append(gate.beats_live(registry.folder(history.live)))
        if failed := [check.reason for check in checks if check.outcome == "fail"]:
            return DeployReport(
                decision="held",
                version=history.live,
                candidate=number,
                reasons=failed,
                checks=checks,
            )
        reasons = [check.reason for check in checks]
        registry.make_live(number, "promote", " ".join(reasons))
    return DeployReport(
        decision="promoted", version=number, candidate=number, reasons=reasons, checks=checks
    )

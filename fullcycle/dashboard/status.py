"""The project at a glance: what is live, each verdict, and what to do next."""

from typing import Self

from fullcycle.release.registry import Registry
from fullcycle.reports.audit import AuditReport
from fullcycle.reports.cycle import REPORTS, read_reports
from fullcycle.reports.deploy import DeployReport
from fullcycle.reports.monitor import Alert, MonitorReport
from fullcycle.storage import Record
from fullcycle.workspace import Workspace

MOST_STEPS = 5
# Whose notes come first: what stops a release, then what harms users, then what could gain.
_URGENCY = ("deploy", "monitor", "validate", "audit", "analyze", "train", "split")


class Status(Record):
    headline: str
    healthy: bool
    version: int | None
    decision: str | None
    audit: str | None
    alerts: list[Alert]
    stages: dict[str, str]
    next_steps: list[str]

    @classmethod
    def of(cls, workspace: Workspace) -> Self:
        reports, live = read_reports(workspace.reports), Registry(workspace.registry).history().live
        deploy, audit, monitor = (reports.get(stage) for stage in ("deploy", "audit", "monitor"))
        decision = deploy.decision if isinstance(deploy, DeployReport) else None
        if isinstance(deploy, DeployReport) and decision == "held" and deploy.candidate == live:
            decision = "promoted"  # by hand, since the report was written
        alerts = monitor.alerts if isinstance(monitor, MonitorReport) else []
        stops = [report.blocker for report in reports.values() if report.blocker]
        troubles = {
            "The last run stopped.": stops,
            "The newest model is held back.": decision == "held",
            "Live traffic has raised an alert.": alerts,
        }
        said = [sentence for sentence, holds in troubles.items() if holds]
        steps = stops + [note for s in _URGENCY if s in reports for note in reports[s].notes[:2]]
        if len(reports) < len(REPORTS) and not stops:
            steps.insert(0, "Run `dvc repro` or `fullcycle run`: some stages have no result yet.")
        return cls(
            headline=" ".join([f"v{live} is live." if live else "No model is live.", *said]),
            healthy=not said,
            version=live,
            decision=decision,
            audit=audit.verdict if isinstance(audit, AuditReport) else None,
            alerts=alerts,
            stages={stage: report.headline for stage, report in reports.items()},
            next_steps=list(dict.fromkeys(steps))[:MOST_STEPS],
        )

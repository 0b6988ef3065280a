"""The project at a glance: what is live, each verdict, and what to do next."""

from typing import Self

from fullcycle.monitoring.history import History as Findings
from fullcycle.release.history import History
from fullcycle.release.registry import Registry
from fullcycle.reports.analyze import AnalyzeReport
from fullcycle.reports.audit import AuditReport
from fullcycle.reports.base import Report
from fullcycle.reports.cycle import REPORTS, read_reports
from fullcycle.reports.deploy import DeployReport
from fullcycle.reports.monitor import Alert, MonitorReport
from fullcycle.reports.validate import ValidateReport
from fullcycle.storage import Record
from fullcycle.workspace import Workspace

MOST_STEPS = 5
UNFINISHED = "Run `dvc repro` or `fullcycle run`: some stages have no result yet."
# Whose steps come first: what stops a release, then what harms users, then what could gain.
_URGENCY = ("deploy", "monitor", "validate", "audit", "analyze")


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
        history = Registry(workspace.registry).history()
        reports, alerts = read_reports(workspace.reports), open_alerts(workspace, history.live)
        return cls.summing_up(as_they_stand(reports, history, alerts), history, alerts)

    @classmethod
    def summing_up(cls, reports: dict[str, Report], history: History, alerts: list[Alert]) -> Self:
        deploy, audit = reports.get("deploy"), reports.get("audit")
        troubles = {
            "The last run stopped.": any(report.blocker for report in reports.values()),
            "The newest model is held back.": is_held(deploy),
            "Live traffic has raised an alert.": alerts,
        }
        said = [sentence for sentence, holds in troubles.items() if holds]
        return cls(
            headline=" ".join([*_lineup(history), *said]),
            healthy=not said,
            version=history.live,
            decision=deploy.decision if isinstance(deploy, DeployReport) else None,
            audit=audit.verdict if isinstance(audit, AuditReport) else None,
            alerts=alerts,
            stages={stage: report.headline for stage, report in reports.items()},
            next_steps=list(next_steps(reports)),
        )


def open_alerts(workspace: Workspace, live: int | None) -> list[Alert]:
    """Those of a version that is no longer live are over, though no check has said so yet."""
    with Findings.of(workspace) as findings:
        return [alert for alert in findings.alerts(only_open=True) if alert.version == live]


def as_they_stand(
    reports: dict[str, Report], history: History, alerts: list[Alert]
) -> dict[str, Report]:
    """The reports, brought up to date with the releases and alerts that came after them."""
    current = dict(reports)
    if isinstance(deploy := reports.get("deploy"), DeployReport):
        current["deploy"] = _deployment(deploy, history)
    if isinstance(monitor := reports.get("monitor"), MonitorReport):
        if monitor.version != history.live:
            monitor = MonitorReport(version=history.live)
        current["monitor"] = monitor.model_copy(update={"alerts": alerts})
    return current


def is_held(report: Report | None) -> bool:
    return isinstance(report, DeployReport) and report.decision == "held" and not report.on_trial


def next_steps(reports: dict[str, Report]) -> dict[str, str | None]:
    """The most urgent first, each with the stage that suggests it."""
    steps: dict[str, str | None] = {r.blocker: stage for stage, r in reports.items() if r.blocker}
    if len(reports) < len(REPORTS) and not steps:
        steps[UNFINISHED] = None
    deploy = reports.get("deploy")
    checks = deploy.checks if isinstance(deploy, DeployReport) and is_held(deploy) else []
    said_by_gate = {check.name for check in checks if check.holds}
    for stage in (each for each in _URGENCY if each in reports and each not in said_by_gate):
        steps |= dict.fromkeys(_worth_doing(reports[stage])[:2], stage)
    return dict(list(steps.items())[:MOST_STEPS])


def _worth_doing(report: Report) -> list[str]:
    """Of a report's notes, only those that ask for something."""
    match report:
        case DeployReport() if is_held(report):
            return report.notes
        case DeployReport():
            return report.next_steps
        case MonitorReport():
            return report.notes[: len(report.notes) - len(report.remarks)]
        case ValidateReport():
            return [each.message for each in report.findings if each.severity == "warning"]
        case AuditReport() if report.verdict in ("fail", "inconclusive"):
            task = "Close the fairness gap." if report.verdict == "fail" else "Audit more rows."
            summaries = [f"{task} {attribute.summary}" for attribute in report.deciding[:1]]
            return summaries + [remedy.advice for remedy in report.remedies]
        case AuditReport() if report.likely_sensitive:
            return report.notes[-1:]
        case AnalyzeReport():
            return [step.action for step in report.next_steps]
    return []


def _deployment(report: DeployReport, history: History) -> DeployReport:
    candidate, live = report.candidate, history.live
    on_trial = bool(history.trial and history.trial.version == candidate)
    if (report.version, report.on_trial) == (live, on_trial) or candidate is None:
        return report
    now = DeployReport(decision="unchanged", version=live, candidate=candidate, reasons=[])
    if candidate == live:
        now.decision = "promoted"
    elif on_trial:
        now.decision, now.on_trial = "held", True
    elif history.withdrew(candidate):
        now.reasons = [f"v{candidate} was withdrawn. `fullcycle models history` says why."]
    elif is_held(report):
        return report.model_copy(update={"version": live})
    return now


def _lineup(history: History) -> list[str]:
    if not history.events:
        return ["No model is live."]
    last, trial = history.events[-1], history.trial
    undone = f", after a rollback from v{last.replaced}" if last.action == "rollback" else ""
    said = [f"v{last.version} is live{undone}."]
    if trial:
        said.append(f"v{trial.version} is a {trial.mode} on {100 * trial.share:g}% of requests.")
    return said

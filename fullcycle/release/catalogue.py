"""The registry as people read it: each version's state, and what happened when."""

from dataclasses import dataclass
from datetime import datetime

from fullcycle.release.evidence import VERDICT
from fullcycle.release.history import History
from fullcycle.release.registry import Registry
from fullcycle.reports.deploy import Verdict
from fullcycle.reports.evaluate import EvaluateReport
from fullcycle.storage import Document


@dataclass(frozen=True)
class Entry:
    version: int
    state: str
    live: bool
    created: datetime
    model: str
    result: str


@dataclass(frozen=True)
class Step:
    at: datetime
    action: str
    version: int
    by: str
    reason: str


class _Named(Document):
    name: str


def catalogue(registry: Registry) -> list[Entry]:
    history, entries = registry.history(), []
    for version in registry.versions():
        number = version.number
        manifest = registry.bundle(number) / "bundle.json"
        report = registry.folder(number) / "reports" / "evaluate.json"
        entries.append(
            Entry(
                version=number,
                state=_state(history, number),
                live=number == history.live,
                created=version.created,
                model=_Named.read(manifest).name if manifest.exists() else "missing",
                result=EvaluateReport.read(report).headline if report.exists() else "",
            )
        )
    return entries


def objections(registry: Registry, version: int) -> str:
    """Why the gate held a version back, if it did and the version has never been live."""
    stored = registry.folder(version) / VERDICT
    if not stored.exists() or any(each.version == version for each in registry.history().events):
        return ""
    verdict = Verdict.read(stored)
    return "" if verdict.passed else " ".join(verdict.reasons)


def timeline(history: History) -> list[Step]:
    steps = [Step(e.at, e.action, e.version, e.by, e.reason) for e in history.events]
    for trial in history.trials:
        steps.append(Step(trial.at, trial.mode, trial.version, trial.by, trial.reason))
        if (end := trial.ending) and end.outcome != "promoted":
            steps.append(Step(end.at, end.outcome, trial.version, end.by, end.reason))
    return sorted(steps, key=lambda step: step.at)


def _state(history: History, version: int) -> str:
    if version == history.live:
        return "live"
    if history.trial and history.trial.version == version:
        return history.trial.mode
    was_live = any(event.version == version for event in history.events)
    if history.withdrew(version):
        return "rolled back" if was_live else "withdrawn"
    return "replaced" if was_live else "held"

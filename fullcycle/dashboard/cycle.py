"""How each stage stands. It never asks DVC, which cannot answer while a run is in progress."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import psutil

from fullcycle.dashboard.status import is_held
from fullcycle.reports.audit import AuditReport
from fullcycle.reports.base import Report
from fullcycle.reports.cycle import REPORTS
from fullcycle.reports.monitor import MonitorReport
from fullcycle.workspace import Workspace


@dataclass(frozen=True)
class Step:
    stage: str
    state: str
    """The name of a badge."""
    says: str
    last_run: datetime | None


def steps(workspace: Workspace, reports: dict[str, Report], running: set[str]) -> list[Step]:
    found, broken = [], False
    for stage in (kind.stage for kind in REPORTS):
        report = reports.get(stage)
        if stage in running:
            state = "running"
        elif report is None:
            state = "waiting" if running or broken or not reports else "unfinished"
        else:
            # The monitor watches the live model, whatever becomes of a run.
            state = "outdated" if broken and stage != "monitor" else _state(report)
        broken = broken or report is None or bool(report.blocker)
        written = _written(workspace.reports / f"{stage}.json")
        found.append(Step(stage, state, report.headline if report else "", written))
    return found


def running_stages(workspace: Workspace) -> set[str]:
    """DVC notes which process is writing each output. A killed run leaves its note behind."""
    try:
        writers = json.loads((workspace.root / ".dvc" / "tmp" / "rwlock").read_bytes())["write"]
    except OSError, ValueError, KeyError:
        return set()
    busy = [Path(path) for path, writer in writers.items() if psutil.pid_exists(writer["pid"])]
    return {path.stem for path in busy if path.parent.name == workspace.reports.name}


def _state(report: Report) -> str:
    if report.blocker:
        return "stopped"
    if isinstance(report, AuditReport) and report.verdict != "pass":
        return report.verdict
    if isinstance(report, MonitorReport) and report.alerts:
        return "alert"
    return "held" if is_held(report) else "done"


def _written(path: Path) -> datetime | None:
    try:
        return datetime.fromtimestamp(path.stat().st_mtime, UTC)
    except FileNotFoundError:
        return None

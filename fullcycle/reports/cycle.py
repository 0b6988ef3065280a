"""All of a project's reports."""

from pathlib import Path

from fullcycle.reports.analyze import AnalyzeReport
from fullcycle.reports.audit import AuditReport
from fullcycle.reports.augment import AugmentReport
from fullcycle.reports.base import Report
from fullcycle.reports.collect import CollectReport
from fullcycle.reports.deploy import DeployReport
from fullcycle.reports.evaluate import EvaluateReport
from fullcycle.reports.monitor import MonitorReport
from fullcycle.reports.split import SplitReport
from fullcycle.reports.train import TrainReport
from fullcycle.reports.validate import ValidateReport

REPORTS: tuple[type[Report], ...] = (
    *(CollectReport, ValidateReport, SplitReport, AugmentReport, TrainReport),
    *(EvaluateReport, AnalyzeReport, AuditReport, DeployReport, MonitorReport),
)


def read_reports(folder: Path) -> dict[str, Report]:
    """By stage, in order. DVC deletes a report while its stage runs, so some may be absent."""
    paths = {kind: folder / f"{kind.stage}.json" for kind in REPORTS}
    return {kind.stage: kind.read(path) for kind, path in paths.items() if path.exists()}

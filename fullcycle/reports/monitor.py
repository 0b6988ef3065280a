"""What live traffic says about the model."""

from datetime import datetime
from typing import ClassVar, Literal

from fullcycle.reports.base import Outcome, Report
from fullcycle.reports.drift import ColumnDrift
from fullcycle.reports.evaluate import Line
from fullcycle.stats.estimate import Estimate
from fullcycle.storage import Record

Kind = Literal[
    "worse_than_previous",
    "performance",
    "fairness",
    "calibration",
    "estimated_performance",
    "contract",
    "drift",
    "joint_drift",
    "prediction_drift",
]
"""The most urgent first."""
ASSUMPTION = "It assumes that labels follow from inputs as before, so it cannot see concept drift."


class Finding(Record):
    kind: Kind
    column: str | None = None
    change: str
    """What changed, and by how much."""
    advice: str
    importance: float | None = None
    """How much the model relies on the column."""

    @property
    def message(self) -> str:
        return f"{self.change} {self.advice}"


class Alert(Finding):
    id: int
    version: int
    opened: datetime
    resolved: datetime | None = None
    acknowledged: datetime | None = None


class Measured(Record):
    """Real performance, on the rows that have labels."""

    labels: int
    score: Estimate | None
    loss: Estimate
    bias: float
    """The mean of truth less score, for the output where that is largest."""


class Window(Record):
    number: int = 0
    version: int
    start: datetime
    end: datetime
    rows: int
    complete: bool
    """The newest window may still be filling."""
    metric: str
    reference: float | None
    """The metric on held-out rows."""
    estimated: Estimate | None
    measured: Measured | None = None
    shifts: dict[str, float]
    """For each column, the share of rows that moved."""
    drifted: list[str]

    @property
    def coverage(self) -> float:
        return self.measured.labels / self.rows if self.measured else 0.0


class Labelled(Measured):
    """The newest labels."""

    calibration: Line
    fairness: Outcome
    fairness_summary: str
    unknown_classes: int = 0
    """Labels that name a class which the model does not have. They are not measured."""
    sign_of_harm: str | None = None
    """Harm that is likely enough to retrain for, though it may not be sure enough for an alert."""


class Plan(Record):
    """What the retraining policy makes of the evidence."""

    action: Literal["wait", "label", "retrain", "roll_back"] = "wait"
    reason: str = ""
    to_label: list[str] = []
    """The ids of the predictions whose labels would be the most useful."""


class MonitorReport(Report):
    stage: ClassVar = "monitor"

    version: int | None
    rows: int = 0
    """How many of the live version's predictions have been checked."""
    labels: int = 0
    alerts: list[Alert] = []
    """The open ones, the most urgent first."""
    window: Window | None = None
    """The newest."""
    columns: list[ColumnDrift] = []
    labelled: Labelled | None = None
    breaches: dict[str, float] = {}
    """The share of the newest rows that break the contract, by column."""
    plan: Plan = Plan()
    remarks: list[str] = []

    @property
    def headline(self) -> str:
        if not self.rows:
            return "No traffic yet."
        count = len(self.alerts)
        said = f"{count or 'No'} alert{'s' * (count != 1)} on {self.rows:,} predictions"
        if self.window and self.labelled and self.labelled.score:
            return f"{said}; {self.window.metric} {self.labelled.score} on the newest labels."
        if self.window and self.window.estimated:
            return f"{said}; {self.window.metric} is estimated at {self.window.estimated}."
        return f"{said}."

    @property
    def notes(self) -> list[str]:
        plan = [self.plan.reason] if self.plan.action != "wait" else []
        alerts = [alert.message for alert in self.alerts]
        return [*alerts[:1], *plan, *alerts[1:], *self.remarks]

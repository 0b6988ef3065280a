"""The final estimate, from the test rows."""

from typing import ClassVar

from fullcycle.reports.base import Report
from fullcycle.stats.estimate import Estimate, figure
from fullcycle.storage import Record


class Confusion(Record):
    classes: list[str]
    counts: list[list[int]]
    """A row for each actual class and a column for each predicted one."""


class Line(Record):
    x: list[float]
    y: list[float]


class Spread(Record):
    """Actual less predicted, in a band of rows with like predictions."""

    predicted: float
    percentiles: dict[int, float]


class EvaluateReport(Report):
    stage: ClassVar = "evaluate"

    metric: str
    rows: int
    test: dict[str, float]
    confidence: float
    intervals: dict[str, Estimate]
    baseline: dict[str, float]
    """The same metrics for the trivial baseline."""
    calibration: Line
    """The mean score (x) and mean truth (y) of bands of rows."""
    loss_concentration: Line
    """The share of the loss (y) that comes from the worst share of rows (x)."""
    precision_recall: Line | None
    """Precision (y) against recall (x), for a task that decides by thresholds."""
    confusion: Confusion | None
    residuals: list[Spread] = []

    @property
    def headline(self) -> str:
        if self.metric not in self.test:
            return f"The {self.rows:,} test rows are too alike to measure {self.metric}."
        return (
            f"Test {self.metric} {self.intervals[self.metric]} on {self.rows:,} rows; "
            f"the trivial baseline gets {figure(self.baseline[self.metric])}."
        )

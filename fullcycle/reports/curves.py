"""What training again, on fewer rows or with other settings, showed.

Every `error` is the project's metric as a distance from perfect, so lower is better.
"""

from typing import Any, Literal

from fullcycle.stats.estimate import Estimate
from fullcycle.storage import Record


class CurvePoint(Record):
    rows: int
    train_error: float
    dev_error: Estimate


class Forecast(Record):
    rows: int
    times: float
    """How many times the present training rows that is."""
    error: Estimate
    gain: Estimate
    """How far the error would fall. It is surer than `error`, since the dev rows' luck cancels."""


class RowsNeeded(Record):
    """How many more training rows would reach `scope.goal`. None where no number would."""

    likely: int | None
    fewest: int | None
    most: int | None
    hours: float | None
    """To label the likely number, if `analyze.seconds_per_label` is set."""


class LearningCurve(Record):
    points: list[CurvePoint]
    forecasts: list[Forecast] = []
    declined: str | None = None
    """Why there is no forecast."""
    needed: RowsNeeded | None = None
    """None with no goal, a goal that is met, or no forecast."""


class Trial(Record):
    value: Any
    train_error: float
    dev_error: Estimate
    dev_loss: float
    """It shows a trend that the metric may be too coarse for."""
    current: bool


Role = Literal["capacity", "regularisation"]


class Remedy(Record):
    """A change of settings that gained beyond noise."""

    settings: dict[str, Any]
    """By their dotted names in params.yaml."""
    gain: Estimate
    rows: int
    """How many training rows it was measured with."""


class ValidationCurve(Record):
    role: Role
    setting: str
    rows: int
    trials: list[Trial]
    """From the least capacity or regularisation to the most."""
    better: Literal["more", "less"] | None = None
    remedy: Remedy | None = None

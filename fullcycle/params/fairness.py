"""What counts as fair, and how training is made to keep to it."""

from typing import Literal

from pydantic import Field

from fullcycle.params.section import Names, Section, Share

Criterion = Literal[
    "equalized_odds", "equal_opportunity", "demographic_parity", "four_fifths", "predictive_parity"
]
Method = Literal["constrained", "thresholds"]


class Parity(Section):
    criterion: Criterion = "equalized_odds"
    """Which rates must be alike in all groups. For regression it is always the mean residual."""
    bands: dict[str, list[float]] = Field(default_factory=dict)
    """Where a number is cut into groups: `{age: [25, 40, 65]}`. By default at its quartiles."""
    min_rows: int = Field(default=30, ge=2)
    """A rate that rests on fewer of a group's rows than this is too uncertain to judge."""


class Fairness(Parity):
    method: Method | None = None
    """`constrained` needs no sensitive column to predict. `thresholds` does, and costs less."""
    gap: Share = 0.05
    """The largest gap between groups to aim for. A smaller one costs more accuracy."""
    attributes: Names = Field(default_factory=list)
    """The sensitive columns to mitigate for. By default, all."""

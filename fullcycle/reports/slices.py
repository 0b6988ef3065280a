"""Groups of rows on which a model does badly."""

from typing import Literal

from fullcycle.stats.estimate import Estimate
from fullcycle.storage import Record


class Condition(Record):
    """A test of one column. `analysis.slices.rules.matches` applies it to rows."""

    column: str
    test: Literal["equals", "within", "contains", "missing"]
    value: str | None = None
    """The category that it equals, or the lower-case word that it contains."""
    above: float | str | None = None
    """The bounds of `within`. Dates are written as 2024-01-31."""
    up_to: float | str | None = None

    def __str__(self) -> str:
        if self.test == "missing":
            return f"{self.column} is missing"
        if self.test == "contains":
            return f'{self.column} contains "{self.value}"'
        if self.test == "equals":
            return f"{self.column} is {self.value}"
        if self.up_to is None:
            return f"{self.column} > {_bound(self.above)}"
        lower = "" if self.above is None else f"{_bound(self.above)} < "
        return f"{lower}{self.column} <= {_bound(self.up_to)}"


class Slice(Record):
    conditions: list[Condition]
    """A row is in the slice if it meets them all."""
    columns: list[str]
    rule: str
    rows: int
    share: float
    """Of all rows."""
    error: float
    other_error: float
    """The mean error of the rows outside it."""
    excess_errors: float
    """How many more errors it holds than as many average rows would."""
    confirmed_error: Estimate
    """On the rows that the search did not see."""
    p_value: float
    """On those rows, adjusted for false discoveries."""
    examples: list[int]
    """The numbers, from 0, of its worst rows."""


def _bound(value: float | str | None) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value)

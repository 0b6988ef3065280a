"""How two sets of rows differ, column by column."""

from collections.abc import Iterable
from typing import Literal

from pydantic import computed_field

from fullcycle.storage import Document, Record

Status = Literal["drifted", "steady", "constant", "empty", "id", "time", "absent"]
Aspect = Literal["values", "missing", "new", "joint"]
JOINT = "(joint)"
"""Stands for all pairs of columns."""


class Histogram(Record):
    labels: list[str]
    reference: list[int]
    current: list[int]
    edges: list[float] | None = None
    """For numbers: the least value, then each bin's greatest."""


class ColumnDrift(Record):
    column: str
    status: Status
    aspect: Aspect | None = None
    shift: float = 0.0
    """The share of rows that would have to change for the column to look as it did."""
    p_value: float | None = None
    """Allows for the number of columns."""
    importance: float | None = None
    """How much the model relies on the column."""
    change: str = ""
    histogram: Histogram | None = None


class Drift(Document):
    reference_rows: int
    current_rows: int
    false_alarms: float
    min_shift: float
    columns: list[ColumnDrift]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def drifted(self) -> list[str]:
        """The columns that changed, the most important first."""
        return [c.column for c in self.columns if c.status == "drifted" and c.aspect != "joint"]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def joint(self) -> str | None:
        """A change in how two columns go together, which neither shows alone."""
        return next((c.change for c in self.columns if c.aspect == "joint" and c.change), None)

    @property
    def headline(self) -> str:
        compared = sum(c.aspect not in (None, "joint") for c in self.columns)
        found = f"{len(self.drifted) or 'None'} of {compared} columns drifted"
        pair = ", and a pair changed together" if self.joint else ""
        return f"{found}{pair}: {self.current_rows:,} rows against {self.reference_rows:,}."


def ranked(columns: Iterable[ColumnDrift]) -> list[ColumnDrift]:
    return sorted(
        columns, key=lambda c: (c.status != "drifted", not c.aspect, -(c.importance or 0), -c.shift)
    )

"""The recipes that training will try. Each one's rows are in artifacts/recipes/<name>.parquet."""

from typing import ClassVar

from fullcycle.reports.base import Report
from fullcycle.storage import Record


class Fidelity(Record):
    columns: float
    """How alike each column is to the real one, from 0 to 1."""
    pairs: float
    """How alike the correlations are, from 0 to 1."""
    too_close: float
    """The share of new rows as near to a real one as the nearest twentieth of real rows are."""


class Recipe(Record):
    name: str
    rows: int
    fidelity: Fidelity | None = None


class AugmentReport(Report):
    stage: ClassVar = "augment"

    recipes: list[Recipe]

    @property
    def headline(self) -> str:
        if not self.recipes:
            return "No recipe is worth a trial."
        prepared = ", ".join(f"{each.name} ({each.rows:,} rows)" for each in self.recipes)
        return f"Prepared {prepared} for a trial on dev rows."

    @property
    def notes(self) -> list[str]:
        return [
            f"{each.name}: columns are {found.columns:.0%} and correlations {found.pairs:.0%} like "
            f"the real ones; {found.too_close:.0%} of the rows lie very close to a real row."
            for each in self.recipes
            if (found := each.fidelity)
        ]

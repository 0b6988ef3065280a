"""The recipes that training will try."""

from typing import ClassVar

from fullcycle.reports.base import Report
from fullcycle.storage import Record


class Recipe(Record):
    name: str
    rows: int


class AugmentReport(Report):
    stage: ClassVar = "augment"

    recipes: list[Recipe]

    @property
    def headline(self) -> str:
        if not self.recipes:
            return "No recipe is worth a trial."
        prepared = ", ".join(f"{each.name} ({each.rows:,} rows)" for each in self.recipes)
        return f"Prepared {prepared}, to be kept only if dev rows gain."

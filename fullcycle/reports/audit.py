"""Whether the model treats the sensitive groups alike."""

from typing import ClassVar

from fullcycle.reports.base import Outcome, Report
from fullcycle.stats.estimate import Estimate
from fullcycle.storage import Record


class Group(Record):
    attribute: str
    name: str
    rows: int
    error: Estimate


class AuditReport(Report):
    stage: ClassVar = "audit"

    verdict: Outcome
    tolerance: float
    groups: list[Group]

    @property
    def headline(self) -> str:
        if self.verdict == "not_applicable":
            return "Fairness was not checked: data.sensitive names no column."
        return f"Fairness: {self.verdict}, at a tolerance of {self.tolerance}."

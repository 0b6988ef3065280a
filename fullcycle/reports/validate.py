"""Whether the data keeps its contract, and whether anything gives the target away."""

from typing import ClassVar, Literal

from fullcycle.reports.base import Report
from fullcycle.storage import Record


class Finding(Record):
    kind: Literal[
        "contract",
        "bad_rows",
        "leak",
        "formula",
        "dominant",
        "duplicates",
        "conflicting_labels",
        "possible_group",
        "possible_time",
    ]
    severity: Literal["stop", "warning", "note"]
    columns: list[str] = []
    message: str


class ValidateReport(Report):
    stage: ClassVar = "validate"

    rows: int
    """The rows that passed."""
    quarantined: int
    expectations: int
    findings: list[Finding]

    @property
    def headline(self) -> str:
        if self.blocker:
            return "The data cannot be used as it is."
        aside = f"; {self.quarantined:,} quarantined" if self.quarantined else ""
        checks = f"{self.expectations} expectations and the leak checks"
        return f"{self.rows:,} rows passed {checks}{aside}."

    @property
    def notes(self) -> list[str]:
        return [*self._messages("warning"), *self._messages("note")]

    @property
    def blocker(self) -> str | None:
        return "\n".join(self._messages("stop")) or None

    def _messages(self, severity: str) -> list[str]:
        return [finding.message for finding in self.findings if finding.severity == severity]

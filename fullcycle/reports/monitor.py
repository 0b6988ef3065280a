"""What live traffic says about the model."""

from typing import ClassVar

from fullcycle.reports.base import Report
from fullcycle.storage import Record


class Alert(Record):
    kind: str
    column: str | None = None
    message: str


class MonitorReport(Report):
    stage: ClassVar = "monitor"

    version: int | None
    rows: int
    alerts: list[Alert] = []

    @property
    def headline(self) -> str:
        if not self.rows:
            return "No traffic yet."
        return f"{len(self.alerts) or 'No'} alerts on {self.rows:,} predictions."

    @property
    def notes(self) -> list[str]:
        return [alert.message for alert in self.alerts]

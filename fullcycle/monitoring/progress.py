"""How far the monitor has read a version's traffic, and what it last found there."""

from typing import Self

from fullcycle.monitoring.history import History
from fullcycle.reports.monitor import Labelled, Window
from fullcycle.storage import Record


class Progress(Record):
    version: int
    seen: int = 0
    """The position of the last prediction that was checked."""
    closed: int = 0
    """The same for complete windows. What follows is read again until its window is complete."""
    closed_rows: int = 0
    newest: int | None = None
    filling: int | None = None
    """The number of the newest window, and of the incomplete one."""
    label_cursor: int = 0
    judged: int = 0
    """The same cursor for alerts, which only the live version has."""
    labels: int = 0
    labelled: Labelled | None = None
    breaches: dict[str, float] = {}

    @classmethod
    def of(cls, history: History, version: int) -> Self:
        return history.recall(f"v{version}", cls(version=version))

    def save(self, history: History) -> None:
        history.remember(f"v{self.version}", self)

    def advance(self, window: Window, last: int) -> None:
        self.seen, self.newest = last, window.number
        self.filling = None if window.complete else window.number
        if window.complete:
            self.closed, self.closed_rows = last, self.closed_rows + window.rows

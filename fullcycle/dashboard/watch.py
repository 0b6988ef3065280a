"""The monitoring history in a range of time."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property

from fullcycle.dashboard.charts.figures import Chart
from fullcycle.dashboard.charts.traffic import traffic_charts
from fullcycle.dashboard.view import View
from fullcycle.monitoring.history import History
from fullcycle.monitoring.log import PredictionLog
from fullcycle.reports.drift import ColumnDrift, ranked
from fullcycle.reports.monitor import Alert, Window

MOST_WINDOWS, MOST_RESOLVED, MOST_HISTOGRAMS = 120, 20, 2


@dataclass
class Watch:
    view: View

    RANGES = {
        "hour": timedelta(hours=1),
        "day": timedelta(days=1),
        "week": timedelta(weeks=1),
        "month": timedelta(days=30),
        "all": None,
    }

    @property
    def range(self) -> str:
        asked = self.view.query.get("range", "")
        return asked if asked in self.RANGES else "all"

    @cached_property
    def since(self) -> datetime | None:
        return datetime.now(UTC) - length if (length := self.RANGES[self.range]) else None

    @cached_property
    def windows(self) -> list[Window]:
        """Without a newest one that has barely begun, whose noise would set every chart's scale."""
        found = self._recalled(lambda history: history.windows(self.since, most=MOST_WINDOWS))
        if found[1:] and not (found[-1].complete or found[-1].drifted):
            return found[:-1] if found[-1].rows < found[-2].rows / 4 else found
        return found

    @cached_property
    def window(self) -> Window | None:
        """The one that was asked for, or the newest."""
        if (asked := self.view.number("window")) is not None:
            return next(iter(self._recalled(lambda history: [history.window(asked)])), None)
        return self.windows[-1] if self.windows else None

    @cached_property
    def columns(self) -> list[ColumnDrift]:
        if not (window := self.window):
            return []
        found = self._recalled(lambda history: history.columns(window.number))
        return [column for column in ranked(found) if column.histogram]

    @property
    def opened(self) -> list[ColumnDrift]:
        """The column that was asked for, or those that matter most."""
        asked = [each for each in self.columns if each.column == self.view.query.get("column")]
        return asked or self.columns[:MOST_HISTOGRAMS]

    @cached_property
    def resolved(self) -> list[Alert]:
        alerts = self._recalled(lambda history: history.alerts(most=MOST_RESOLVED))
        return [a for a in alerts if a.resolved and a.resolved >= (self.since or a.resolved)]

    @cached_property
    def traffic(self) -> list[Chart]:
        log, events = PredictionLog.of(self.view.workspace), self.view.history.events
        return self.view.attempt(lambda: traffic_charts(log, self.since, events), [])

    def _recalled[T](self, ask: Callable[[History], list[T]]) -> list[T]:
        def read() -> list[T]:
            with History.of(self.view.workspace) as history:
                return ask(history)

        return self.view.attempt(read, [])

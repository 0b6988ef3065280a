"""What the pages know of a project. Each part is read when a page first asks for it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from pkgutil import resolve_name
from typing import Any

from fullcycle.dashboard import cycle
from fullcycle.dashboard.status import Status, as_they_stand, open_alerts
from fullcycle.errors import FullcycleError
from fullcycle.release.history import History
from fullcycle.release.registry import Registry
from fullcycle.reports.base import Report
from fullcycle.reports.cycle import REPORTS
from fullcycle.reports.improve import ImproveReport
from fullcycle.reports.monitor import Alert
from fullcycle.workspace import Workspace


@dataclass
class View:
    workspace: Workspace
    served: bool
    """Whether a server stands behind the page, to take its actions."""
    query: Mapping[str, str] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    """What could not be read. The page shows the rest."""

    def attempt[T](self, read: Callable[[], T], otherwise: T) -> T:
        try:
            return read()
        except FullcycleError as error:
            self.problems.append(str(error))
            return otherwise

    def number(self, name: str) -> int | None:
        """From the query, in which anything else counts as not given."""
        text = self.query.get(name, "")
        return int(text) if text.isdecimal() and len(text) < 16 else None

    @property
    def shows_rows(self) -> bool:
        return self.served or self.workspace.params.report.rows

    @cached_property
    def rows(self) -> Any:
        """Imported on first use: it brings the decoders and readers, which few pages need."""
        return resolve_name("fullcycle.dashboard.rows:Rows")(self)

    @cached_property
    def registry(self) -> Registry:
        return Registry(self.workspace.registry)

    @cached_property
    def history(self) -> History:
        return self.attempt(self.registry.history, History())

    @cached_property
    def alerts(self) -> list[Alert]:
        return self.attempt(lambda: open_alerts(self.workspace, self.history.live), [])

    @cached_property
    def reports(self) -> dict[str, Report]:
        """DVC deletes a report while its stage runs, so any may be absent."""
        found = {
            kind.stage: self.attempt(partial(kind.load, self.workspace), None)
            for kind in REPORTS
            if (self.workspace.reports / f"{kind.stage}.json").exists()
        }
        present = {stage: report for stage, report in found.items() if report}
        return as_they_stand(present, self.history, self.alerts)

    @cached_property
    def status(self) -> Status:
        return Status.summing_up(self.reports, self.history, self.alerts)

    @cached_property
    def running(self) -> set[str]:
        return cycle.running_stages(self.workspace) if self.served else set()

    @cached_property
    def steps(self) -> list[cycle.Step]:
        return cycle.steps(self.workspace, self.reports, self.running)

    @cached_property
    def improvements(self) -> ImproveReport | None:
        path = self.workspace.improvements
        return self.attempt(lambda: ImproveReport.read(path), None) if path.exists() else None

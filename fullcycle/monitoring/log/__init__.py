"""The prediction log: every answer that was given, and the labels that came later.

This module imports nothing heavy, because every run of `monitor` asks for the log's revision.
The work is done by `writing`, `reading`, `labels`, `totals` and `erasing`.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

from fullcycle.monitoring.log.database import Database, Postgres, Sqlite
from fullcycle.workspace import Workspace

# Columns that the log adds to the inputs.
POSITION = "__position"
"""Counts predictions from 1, in the order in which they were stored."""
ID = "__prediction_id"
AT = "__at"
"""When the answer was given, in UTC."""
LATENCY = "__latency"
"""Seconds from a request's arrival to its answer. Null for rows that were scored in a batch."""
ANSWER = "__answer"
"""The prediction as the caller got it, as text."""
LABEL = "__label"
"""As text, which `task.encode` accepts once the column has the target's name."""
LABELLED_AT = "__labelled_at"
CORRECTED = "__corrected"
"""Whether this label replaced a different one."""


class Revision(NamedTuple):
    """Counters that only rise. The first two are also the cursors at the log's end."""

    predictions: int = 0
    labels: int = 0
    erased: int = 0


@dataclass(frozen=True)
class PredictionLog:
    database: Database
    key: str | None = None
    never_log: tuple[str, ...] = ()

    @classmethod
    def of(cls, workspace: Workspace) -> Self:
        settings = workspace.params.serve
        url, file = settings.log_url, workspace.traffic / "log.sqlite"
        return cls(Postgres(url) if url else Sqlite(file), settings.key, tuple(settings.never_log))

    def revision(self) -> Revision:
        """Changes whenever the log does."""
        found = self.database.query("SELECT predictions, labels, erased FROM counters")
        return Revision(*found[0]) if found else Revision()

    def check_writes(self) -> None:
        """Raises LogError if a prediction could not be stored now."""
        with self.database.transaction():
            self.database.query("UPDATE counters SET probes = probes + 1")

    def versions(self) -> list[int]:
        """The versions that have answers in the log."""
        query = "SELECT min(version) FROM chunks WHERE version > ?"
        found = [0]
        while (following := self.database.value(query, found[-1])) is not None:
            found.append(following)
        return found[1:]

"""What the monitor has found: windows, alerts and retraining runs. It holds no logged row.

The dashboard reads it through `windows`, `columns`, `alerts` and `acknowledge`. None of them
opens the prediction log.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from typing import Any, Self, get_args

from pydantic import TypeAdapter

from fullcycle.errors import FullcycleError
from fullcycle.reports.drift import ColumnDrift
from fullcycle.reports.monitor import Alert, Kind, Window
from fullcycle.storage import FORMAT, Record, make_private_folder
from fullcycle.workspace import Workspace

_TABLES = f"""
PRAGMA journal_mode = WAL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS windows (
    number INTEGER PRIMARY KEY, version INTEGER, first INTEGER, last INTEGER, at REAL,
    summary TEXT, tally TEXT, columns TEXT);
CREATE INDEX IF NOT EXISTS windows_by_position ON windows (version, first);
CREATE INDEX IF NOT EXISTS windows_by_time ON windows (at, version);
CREATE TABLE IF NOT EXISTS alerts (id INTEGER PRIMARY KEY, open INTEGER, alert TEXT);
CREATE INDEX IF NOT EXISTS open_alerts ON alerts (open);
CREATE TABLE IF NOT EXISTS notices (number INTEGER PRIMARY KEY, alert TEXT);
CREATE TABLE IF NOT EXISTS state (name TEXT PRIMARY KEY, value TEXT);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class History:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    @classmethod
    @contextmanager
    def of(cls, workspace: Workspace, create: bool = False) -> Iterator[Self]:
        """Without `create`, a project that was never monitored has an empty history."""
        path = workspace.traffic / "monitor.sqlite"
        if create:
            make_private_folder(path.parent)
        place = path if create or path.exists() else ":memory:"
        try:
            with closing(sqlite3.connect(place, timeout=30, isolation_level=None)) as connection:
                (found,) = connection.execute("PRAGMA user_version").fetchone()
                if found > FORMAT:
                    raise FullcycleError(f"{path} has a newer format. Upgrade Fullcycle.")
                if not found:
                    connection.executescript(_TABLES)
                connection.execute("PRAGMA synchronous = NORMAL")
                yield cls(connection)
        except sqlite3.Error as error:
            raise FullcycleError(
                f"{path} cannot be used: {error}. Check that its disk has room. If it is damaged, "
                "delete it: the next check builds it again from the prediction log."
            ) from None

    def windows(
        self,
        since: datetime | None = None,
        until: datetime | None = None,
        version: int | None = None,
        most: int = 200,
    ) -> list[Window]:
        """The windows that ended in a range, oldest first. Past `most`, an even sample of them."""
        numbers = self.query(
            """SELECT number FROM windows INDEXED BY windows_by_time
            WHERE at BETWEEN ? AND ? AND version = coalesce(?, version) ORDER BY at, number""",
            since.timestamp() if since else float("-inf"),
            until.timestamp() if until else float("inf"),
            version,
        )
        sample = numbers[:: -1 - max(len(numbers) - 1, 0) // most][::-1]
        return [self.window(number) for (number,) in sample]

    def window(self, number: int) -> Window:
        return Window.model_validate_json(self._of_window("summary", number))

    def columns(self, number: int) -> list[ColumnDrift]:
        """A window's columns, each with its reference and current histogram."""
        return TypeAdapter(list[ColumnDrift]).validate_json(self._of_window("columns", number))

    def alerts(self, only_open: bool = False, most: int = 200) -> list[Alert]:
        """The open ones by urgency, then the resolved ones from the newest."""
        query = "SELECT alert FROM alerts WHERE open = ? ORDER BY id DESC LIMIT ?"
        raised, ended = (
            [Alert.model_validate_json(alert) for (alert,) in self.query(query, *terms)]
            for terms in ((True, -1), (False, 0 if only_open else most))
        )
        urgency = get_args(Kind).index
        return sorted(raised, key=lambda a: (urgency(a.kind), -(a.importance or 0), a.id)) + ended

    def acknowledge(self, number: int) -> Alert:
        """Mark an alert as seen. It stays open until what raised it has ended."""
        with self.transaction():
            for (stored,) in self.query("SELECT alert FROM alerts WHERE id = ?", number):
                alert = Alert.model_validate_json(stored)
                alert.acknowledged = alert.acknowledged or datetime.now(UTC)
                self.save_alert(alert)
                return alert
        raise FullcycleError(
            f"There is no alert {number}. `fullcycle monitor` lists the open ones."
        )

    def save_alert(self, alert: Alert) -> None:
        self.query(
            "REPLACE INTO alerts VALUES (?, ?, ?)",
            alert.id,
            not alert.resolved,
            alert.model_dump_json(),
        )

    def recall[R: Record](self, name: str, default: R) -> R:
        found = self.query("SELECT value FROM state WHERE name = ?", name)
        return type(default).model_validate_json(found[0][0]) if found else default

    def remember(self, name: str, value: Record) -> None:
        self.query("REPLACE INTO state VALUES (?, ?)", name, value.model_dump_json())

    def query(self, statement: str, *values: object) -> list[Any]:
        return self._connection.execute(statement, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.query("BEGIN IMMEDIATE")
        with self._connection:
            yield

    def _of_window(self, part: str, number: int) -> str:
        if not (found := self.query(f"SELECT {part} FROM windows WHERE number = ?", number)):
            raise FullcycleError(f"There is no window {number}.")
        return found[0][0]

"""The log's tables, in SQLite or PostgreSQL."""

import sqlite3
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from fullcycle.errors import FullcycleError
from fullcycle.storage import FORMAT, locked, make_private_folder, replacing

# A chunk is a run of predictions that were stored together. One SQL row for each prediction
# would make a batch of a million take ten times as long to log as to score.
_TABLES = f"""
CREATE TABLE counters (
    format INTEGER, predictions INTEGER, labels INTEGER, erased INTEGER, probes INTEGER);
INSERT INTO counters VALUES ({FORMAT}, 0, 0, 0, 0);
CREATE TABLE layouts (id INTEGER PRIMARY KEY, types TEXT);
CREATE TABLE chunks (
    start INTEGER PRIMARY KEY, size INTEGER, token TEXT, version INTEGER,
    newest DOUBLE PRECISION, rival INTEGER, layout INTEGER,
    numbers BYTEA, rival_scores BYTEA, inputs BYTEA);
CREATE INDEX chunks_by_version ON chunks (version, start);
CREATE TABLE keys (position INTEGER PRIMARY KEY, key TEXT);
CREATE INDEX keys_by_key ON keys (key);
CREATE TABLE labels (
    position INTEGER PRIMARY KEY, sequence INTEGER, version INTEGER,
    label TEXT, at DOUBLE PRECISION, corrected INTEGER);
CREATE INDEX labels_by_version ON labels (version, sequence);
CREATE TABLE totals (
    grain INTEGER, start INTEGER, version INTEGER, band INTEGER, predictions INTEGER,
    PRIMARY KEY (grain, start, version, band)) WITHOUT ROWID
"""
_PATIENCE_SECONDS = 10


class LogError(FullcycleError):
    """The log cannot be read or written, through no fault of the request."""


class Database(ABC):
    """Each thread has a connection of its own, which is opened again after a failure."""

    name: str
    is_remote = False
    _failure: type[Exception]
    _begin = "BEGIN"

    def __init__(self) -> None:
        self._local = threading.local()

    @abstractmethod
    def _connect(self) -> Any:
        """A connection in autocommit mode, to a database that has the tables."""

    @abstractmethod
    def scrub(self) -> None:
        """Clear away the copies of deleted rows that the database still holds."""

    def _translate(self, statement: str) -> str:
        return statement

    def query(self, statement: str, *values: object) -> list[Any]:
        try:
            cursor = self._connection().execute(self._translate(statement), values)
            return cursor.fetchall() if cursor.description else []
        except (self._failure, OSError) as error:
            raise self._explain(error) from None

    def value(self, statement: str, *values: object) -> Any:
        found = self.query(statement, *values)
        return found[0][0] if found else None

    def for_each(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        try:
            self._connection().cursor().executemany(self._translate(statement), rows)
        except (self._failure, OSError) as error:
            raise self._explain(error) from None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self._prepare()
        self.query(self._begin)
        try:
            yield
            self.query("COMMIT")
        except BaseException:
            self.close()  # which rolls back
            raise

    def advance(self, counter: str, by: int) -> int:
        """Raise a counter and give its old value.

        Other writers then wait for this transaction, so rows appear in the counter's order and
        a reader's cursor skips none.
        """
        return (
            self.value(f"UPDATE counters SET {counter} = {counter} + ? RETURNING {counter}", by)
            - by
        )

    def close(self) -> None:
        if connection := vars(self._local).pop("connection", None):
            with suppress(self._failure):
                connection.close()

    def _prepare(self) -> None:
        try:
            self._connection()
        except (self._failure, OSError) as error:
            raise self._explain(error) from None

    def _connection(self) -> Any:
        if not hasattr(self._local, "connection"):
            connection = self._connect()
            (found,) = connection.execute("SELECT format FROM counters").fetchone()
            if found > FORMAT:
                raise LogError(
                    f"The prediction log {self.name} has format {found}, and this Fullcycle "
                    f"reads up to {FORMAT}. Upgrade Fullcycle."
                )
            self._local.connection = connection
        return self._local.connection

    def _explain(self, error: Exception) -> LogError:
        self.close()
        return LogError(
            f"The prediction log {self.name} cannot be used: {' '.join(str(error).split())}. "
            "Check that its disk has room and that it can be reached. If it is damaged, "
            "restore it or move it away."
        )


class Sqlite(Database):
    _failure = sqlite3.Error
    _begin = "BEGIN IMMEDIATE"

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path, self.name = path, str(path)

    def query(self, statement: str, *values: object) -> list[Any]:
        # Only writing makes the file.
        if hasattr(self._local, "connection") or self.path.exists():
            return super().query(statement, *values)
        return []

    def scrub(self) -> None:
        self.query("PRAGMA wal_checkpoint(TRUNCATE)")

    def _connect(self) -> sqlite3.Connection:
        if not self.path.exists():
            self._create()
        connection = sqlite3.connect(self.path, timeout=_PATIENCE_SECONDS, isolation_level=None)
        # A commit then outlives the process without waiting for the disk.
        connection.executescript("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON")
        # A checkpoint does wait for it, so they are kept to one commit in a thousand or so.
        connection.execute("PRAGMA wal_autocheckpoint = 5000")
        return connection

    def _create(self) -> None:
        with locked(make_private_folder(self.path.parent) / ".lock"):
            if self.path.exists():
                return
            with replacing(self.path) as scratch, closing(sqlite3.connect(scratch)) as new:
                scratch.chmod(0o600)
                new.executescript(f"BEGIN; {_TABLES}; COMMIT; PRAGMA journal_mode = WAL")


class Postgres(Database):
    is_remote = True

    def __init__(self, url: str) -> None:
        super().__init__()
        try:
            import psycopg
        except ImportError:
            raise LogError(
                "serve.log_url needs a PostgreSQL driver. Install `fullcycle[postgres]`."
            ) from None
        self._driver, self._failure, self._url = psycopg, psycopg.Error, url
        self.name = "at " + url.partition("?")[0].partition("://")[2].rpartition("@")[2]

    def scrub(self) -> None:
        self.query("VACUUM chunks, keys, labels")

    def _translate(self, statement: str) -> str:
        return statement.replace("?", "%s")

    def _connect(self) -> Any:
        connection = self._driver.connect(
            self._url, autocommit=True, connect_timeout=_PATIENCE_SECONDS
        )
        with connection.transaction():
            connection.execute("SELECT pg_advisory_xact_lock(hashtext('fullcycle'))")
            if connection.execute("SELECT to_regclass('counters')").fetchall() == [(None,)]:
                connection.execute(
                    _TABLES.replace("INTEGER", "BIGINT").replace("WITHOUT ROWID", "")
                )
        return connection

"""The prediction log. It imports nothing heavy: every run of `monitor` asks for its revision."""

import json
import sqlite3
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, Self

from fullcycle.storage import FORMAT, make_private_folder
from fullcycle.workspace import Workspace

_TABLES = f"""
PRAGMA journal_mode = WAL;
PRAGMA user_version = {FORMAT};
CREATE TABLE IF NOT EXISTS predictions
(id TEXT, at REAL, version INTEGER, inputs TEXT, scores TEXT);
"""


class PredictionLog:
    def __init__(self, path: Path) -> None:
        self.path = path

    @classmethod
    def of(cls, workspace: Workspace) -> Self:
        return cls(workspace.traffic / "log.sqlite")

    def revision(self) -> object:
        """Changes whenever the log does."""
        return self._query("SELECT max(rowid) FROM predictions")

    def append(
        self, version: int, ids: Sequence[str], inputs: Sequence[Any], scores: Sequence[Any]
    ) -> None:
        make_private_folder(self.path.parent)
        rows = [
            (each, time.time(), version, json.dumps(row, default=str), json.dumps(score))
            for each, row, score in zip(ids, inputs, scores, strict=True)
        ]
        with closing(sqlite3.connect(self.path)) as database, database:
            database.executescript(_TABLES)
            database.executemany("INSERT INTO predictions VALUES (?, ?, ?, ?, ?)", rows)

    def newest(self, version: int, count: int) -> list[dict[str, Any]]:
        query = "SELECT inputs FROM predictions WHERE version = ? ORDER BY rowid DESC LIMIT ?"
        return [json.loads(inputs) for (inputs,) in self._query(query, version, count)]

    def _query(self, query: str, *values: object) -> list[Any]:
        if not self.path.exists():
            return []
        with closing(sqlite3.connect(self.path)) as database:
            return database.execute(query, values).fetchall()

"""The few rows of the data that the pages show."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import polars as pl

from fullcycle.dashboard.browser import Browser, Sheet
from fullcycle.dashboard.cases import Case
from fullcycle.dashboard.view import View
from fullcycle.schema.columns import DROPPED, PROBLEM, ROW, Schema
from fullcycle.workspace import Workspace

MOST_QUARANTINED, MOST_SAMPLES = 10, 3


@dataclass
class Rows:
    view: View

    @cached_property
    def schema(self) -> Schema:
        return Schema.read(self.view.workspace.schema)

    @cached_property
    def quarantined(self) -> list[tuple[Case, str]]:
        """The first of them, each with its problem."""

        def read() -> list[tuple[Case, str]]:
            path = self.view.workspace.quarantine
            rows = pl.read_parquet(path, n_rows=MOST_QUARANTINED, glob=False).to_dicts()
            return [(Case.of(row, self.schema), row[PROBLEM]) for row in rows]

        return self._while_there(read, [])

    def samples(self, recipe: str) -> list[tuple[Case, Case | None]]:
        """Real rows, each with what the recipe made of it, or None if it takes the row away."""
        workspace = self.view.workspace
        path = workspace.recipes / f"{recipe}.parquet"
        return self._while_there(lambda: _samples(workspace, path, path.stat().st_mtime_ns), [])

    @cached_property
    def errors(self) -> Sheet | None:
        show, page = self.view.query.get("show", ""), self.view.number("page") or 1
        return self._while_there(lambda: Browser(self.view.workspace).sheet(show, page), None)

    def _while_there[T](self, read: Callable[[], T], otherwise: T) -> T:
        """A run may delete the files, or be halfway through writing them."""
        try:
            return self.view.attempt(read, otherwise)
        except OSError, pl.exceptions.PolarsError:
            return otherwise


@lru_cache(maxsize=8)
def _samples(workspace: Workspace, recipe: Path, written: int) -> list[tuple[Case, Case | None]]:
    schema = Schema.read(workspace.schema)
    made = pl.read_parquet(recipe, n_rows=MOST_SAMPLES, glob=False)
    train = pl.scan_parquet(workspace.split("train"), glob=False)
    sources = train.filter(pl.col(ROW).is_in(made[ROW].implode())).collect()
    real = {row[ROW]: Case.of(row, schema) for row in sources.to_dicts()}
    return [
        (real[row[ROW]], None if row.get(DROPPED) else Case.of(row, schema))
        for row in made.to_dicts()
        if row[ROW] in real
    ]

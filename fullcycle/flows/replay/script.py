"""Decides which rows the first model learns from, which are played, and when."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import pairwise, starmap
from typing import Self

import numpy as np
import polars as pl

from fullcycle.data.collection import collect
from fullcycle.data.sources import read
from fullcycle.data.traffic import in_time_order
from fullcycle.errors import FullcycleError
from fullcycle.project.settings import SettingsFile
from fullcycle.schema.columns import GIVEN_TEST, PROBLEM, Schema
from fullcycle.schema.conform import conform, labels_in
from fullcycle.workspace import Workspace

MOST_STEPS = 40
_LEAST_ROWS = 100


@dataclass(frozen=True)
class Script:
    settings: SettingsFile
    schema: Schema
    source_rows: int | None
    """How many of the project's own rows come before the replay. None for all."""
    rows: pl.DataFrame
    times: pl.Series
    """When each row is played: history is moved so that it ends now."""
    ends: list[int]
    """Where each step ends."""

    @classmethod
    def of(cls, workspace: Workspace, source: str | None, start: float, changes: list[str]) -> Self:
        """`changes` are KEY=VALUE, and apply to the copy alone."""
        settings = SettingsFile(workspace.root / "params.yaml")
        for change in changes:
            settings.assign(change)
        params = settings.checked("replay")
        collection = collect(params.data, workspace.home, workspace.contract)
        schema = collection.schema
        own = in_time_order(collection.rows.filter(~pl.col(GIVEN_TEST)), schema)
        later = _beyond(own, _read(source, workspace, schema), schema) if source else None
        source_rows = None
        if later is None:
            source_rows = round(own.height * start)
            later = own[source_rows:].filter(pl.col(PROBLEM).is_null())
        if later.height < _LEAST_ROWS:
            raise FullcycleError(
                f"There are {later.height} labelled rows to replay, and it takes {_LEAST_ROWS}."
            )
        return cls(
            settings, schema, source_rows, later, *_clock(later, schema, params.monitor.window)
        )

    def steps(self) -> Iterator[slice]:
        return starmap(slice, pairwise([0, *self.ends]))


def _read(source: str, workspace: Workspace, schema: Schema) -> pl.DataFrame:
    given = read(source, settings=workspace.params.data, schema=schema)
    targets = schema.task.targets
    columns = [
        c for c in schema.columns if c.name not in targets and (not c.left_out or c.name in given)
    ]
    rows = conform(given, schema, columns).hstack([labels_in(given, schema)]).drop_nulls(targets)
    return in_time_order(rows, schema) if schema.time in rows.columns else rows


def _beyond(own: pl.DataFrame, given: pl.DataFrame, schema: Schema) -> pl.DataFrame | None:
    """`given` without the project's own rows, if it starts with them. None if it has no others."""
    features = [column.name for column in schema.features]
    shared = min(own.height, given.height)
    if not own[:shared, features].equals(given[:shared, features]):
        return given
    return given[shared:] if given.height > shared else None


def _clock(
    rows: pl.DataFrame, schema: Schema, window: int | timedelta
) -> tuple[pl.Series, list[int]]:
    """Dates keep their spacing. Without them, a step takes one day."""
    size = max(
        window if isinstance(window, int) else 0, -(-rows.height // MOST_STEPS), _LEAST_ROWS // 2
    )
    ends = [*range(size, rows.height, size), rows.height]
    ticks = np.arange(rows.height)
    micros = ticks * (timedelta(days=1) // timedelta(microseconds=1) // size + 1)
    if schema.time in rows.columns and rows[schema.time].dtype.is_temporal():
        micros = rows[schema.time].fill_null(strategy="min").dt.epoch("us").to_numpy() + ticks
    now = int(datetime.now(UTC).timestamp() * 1e6)
    return pl.Series(micros - micros[-1] + now).cast(pl.Datetime("us", "UTC")), ends

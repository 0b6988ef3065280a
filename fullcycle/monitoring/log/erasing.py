"""Removes predictions from the log, with their labels and keys."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl

from fullcycle.monitoring.log import ID, PredictionLog
from fullcycle.monitoring.log.chunks import Chunk, holding, matrix, pack, unpack
from fullcycle.monitoring.log.database import Database

# Each step is a transaction of its own, so the server's writes never wait for long.
_STEP = 5000


def erase_expired(log: PredictionLog, days: float) -> int:
    return erase_older(log, datetime.now(UTC) - timedelta(days=min(days, 100_000)))


def erase_older(log: PredictionLog, moment: datetime) -> int:
    """Erase what was answered before a moment. Returns how many predictions went."""
    query = "SELECT start, size FROM chunks WHERE start >= ? AND start < ? AND newest < ?"
    erased = 0
    for first, last in _steps(log):
        if log.database.query(query + " LIMIT 1", first, last, moment.timestamp()):
            with log.database.transaction():
                log.database.advance("erased", 0)
                old = log.database.query(query, first, last, moment.timestamp())
                log.database.for_each("DELETE FROM chunks WHERE start = ?", [o[:1] for o in old])
                erased += _forget(log.database, old)
    if erased:
        log.database.scrub()
    return erased


def erase_where(log: PredictionLog, column: str, values: pl.Series) -> int:
    """Erase the rows that have one of these typed values in an input, their key, or their ID."""
    erased = 0
    for step in _steps(log):
        if _matching(log, step, column, values):  # so far without holding up any writer
            with log.database.transaction():
                log.database.advance("erased", 0)
                found = _matching(log, step, column, values)
                erased += sum(_cut(log.database, chunk, doomed) for chunk, doomed in found)
    log.database.scrub()
    return erased


def not_erased(log: PredictionLog, positions: np.ndarray) -> np.ndarray:
    """For sorted positions. One that this log never reached is another log's, and so stays."""
    found = positions > log.revision().predictions
    for start, size in holding(log.database, positions, "start, size"):
        found[slice(*positions.searchsorted([start, start + size]))] = True
    return found


def _matching(
    log: PredictionLog, step: tuple[int, int], column: str, values: pl.Series
) -> list[tuple[Chunk, np.ndarray]]:
    query = "SELECT * FROM chunks WHERE start >= ? AND start < ? ORDER BY start"
    if not (chunks := [Chunk(*each) for each in log.database.query(query, *step)]):
        return []
    doomed = _among(_column(log, chunks, column), values)
    ends = np.cumsum([chunk.size for chunk in chunks])
    owners = np.unique(ends.searchsorted(np.flatnonzero(doomed), side="right"))
    return [(chunks[at], doomed[ends[at] - chunks[at].size : ends[at]]) for at in owners]


def _steps(log: PredictionLog) -> Iterator[tuple[int, int]]:
    last = 0
    while first := log.database.value("SELECT min(start) FROM chunks WHERE start >= ?", last):
        yield first, (last := first + _STEP)


def _column(log: PredictionLog, chunks: list[Chunk], name: str) -> pl.Series:
    if name not in (ID, log.key):
        rows = unpack(log.database, chunks)
        return rows.get_column(name, default=pl.Series([None] * rows.height))
    places = [(chunk.token, chunk.start + row) for chunk in chunks for row in range(chunk.size)]
    if name == ID:
        return pl.Series([f"{token}-{position}" for token, position in places])
    query = "SELECT position, key FROM keys WHERE position BETWEEN ? AND ?"
    keys = dict(log.database.query(query, places[0][1], places[-1][1]))
    return pl.Series([keys.get(position) for _, position in places], dtype=pl.String)


def _among(stored: pl.Series, values: pl.Series) -> np.ndarray:
    """Compared as text in any case, since versions may have typed one column differently."""
    stored, values = (
        each.cast(pl.String).str.to_lowercase().str.strip_suffix(".0") for each in (stored, values)
    )
    return stored.is_in(values.to_list()).fill_null(False).to_numpy()


def _cut(database: Database, chunk: Chunk, doomed: np.ndarray) -> int:
    """Replace a chunk with the runs of rows that stay, so that their ids stay too."""
    rows, numbers = unpack(database, [chunk]), matrix([chunk.numbers], chunk.size)
    rival = matrix([chunk.rival_scores], chunk.size) if chunk.rival else None
    database.query("DELETE FROM chunks WHERE start = ?", chunk.start)
    edges = np.flatnonzero(np.diff(np.r_[True, doomed, True]))
    for first, last in edges.reshape(-1, 2).tolist():
        packed = pack(rows[first:last])
        packed.store_layout(database)
        chunk._replace(
            start=chunk.start + first,
            size=last - first,
            layout=packed.layout,
            inputs=packed.inputs,
            numbers=numbers[first:last].tobytes(),
            rival_scores=None if rival is None else rival[first:last].tobytes(),
        ).store(database)
    return _forget(database, [(chunk.start + row, 1) for row in np.flatnonzero(doomed).tolist()])


def _forget(database: Database, runs: list[tuple[int, int]]) -> int:
    spans = [(start, start + size) for start, size in runs]
    for table in ("labels", "keys"):
        database.for_each(f"DELETE FROM {table} WHERE position >= ? AND position < ?", spans)
    database.advance("erased", count := sum(size for _, size in runs))
    return count

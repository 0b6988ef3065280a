"""Cuts a version's predictions into windows."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl

from fullcycle.monitoring.history import History
from fullcycle.monitoring.log import AT, PredictionLog
from fullcycle.monitoring.log.reading import Logged, read_new
from fullcycle.monitoring.progress import Progress

MOST_ROWS = 100_000
_MOST_BYTES = 512 * 2**20
# A backlog is taken in wider windows, so that catching up takes seconds.
_MOST_WINDOWS = 200
_RECENT_ROWS = 1000, 10_000


@dataclass(frozen=True)
class Rows:
    rows: pl.DataFrame
    scores: np.ndarray
    complete: bool


def cut(log: PredictionLog, version: int, after: int, size: int | timedelta) -> Iterator[Rows]:
    """Windows of the predictions past a position. The last may be incomplete."""
    if isinstance(size, int):
        query = "SELECT sum(size) FROM chunks WHERE version = ? AND start > ?"
        size = max(size, int(log.database.value(query, version, after) or 0) // _MOST_WINDOWS)
    rows, scores = pl.DataFrame(), np.empty((0, 0))
    while not (read := read_new(log, version, after, MOST_ROWS)).rows.is_empty():
        after = read.cursor
        scores = np.vstack([scores, read.scores]) if rows.height else read.scores
        rows = pl.concat([rows, read.rows], how="diagonal_relaxed")
        while end := _end(rows, size):
            yield Rows(rows[:end], scores[:end], complete=True)
            rows, scores = rows[end:], scores[end:]
    if rows.height:
        yield Rows(rows, scores, complete=_is_full(rows, size))


def recent_rows(log: PredictionLog, history: History, progress: Progress) -> Logged:
    """The newest window's rows, or their end if they are many, or more if they are few."""
    least, most = _RECENT_ROWS
    [(first, last)] = history.query(
        "SELECT first, last FROM windows WHERE number = ?", progress.newest
    )
    after = max(0, min(first - 1, last - least), last - most)
    return read_new(log, progress.version, after, most)


def _end(rows: pl.DataFrame, size: int | timedelta) -> int | None:
    """Where the first window ends, if the rows go on beyond it."""
    if rows.is_empty():
        return None
    times = rows[AT].head(MOST_ROWS + 1).to_physical().to_numpy()
    if isinstance(size, timedelta):
        periods = times // (size // timedelta(microseconds=1))
        ends = np.flatnonzero(periods > periods[0])
    else:
        # A batch stays whole: part of a sorted file is no sample of it.
        ends = size + np.flatnonzero(np.diff(times[size - 1 :]))
    if len(ends):
        return int(ends[0])
    overfull = rows.height > MOST_ROWS or rows.estimated_size() > _MOST_BYTES
    return min(rows.height, MOST_ROWS) if overfull else None


def _is_full(rows: pl.DataFrame, size: int | timedelta) -> bool:
    if isinstance(size, int):
        return rows.height >= size
    epoch = datetime.fromtimestamp(0, UTC)
    return (datetime.now(UTC) - epoch) // size > (rows[AT][0] - epoch) // size

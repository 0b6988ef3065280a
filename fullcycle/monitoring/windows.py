"""Cuts a version's predictions into windows."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl

from fullcycle.data.hashing import mix
from fullcycle.monitoring.history import History
from fullcycle.monitoring.log import AT, POSITION, PredictionLog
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
    size: int
    """How many predictions the window has. `rows` is a sample of them if they are too many."""


def cut(log: PredictionLog, version: int, after: int, size: int | timedelta) -> Iterator[Rows]:
    """Windows of the predictions past a position. The last may be incomplete."""
    if isinstance(size, int):
        query = "SELECT sum(size) FROM chunks WHERE version = ? AND start > ?"
        size = max(size, int(log.database.value(query, version, after) or 0) // _MOST_WINDOWS)
    rows, scores = pl.DataFrame(), np.empty((0, 0))
    sampled, left_out = 0, 0  # how many of `rows` are a sample, and how many that has left out
    while not (read := read_new(log, version, after, MOST_ROWS)).rows.is_empty():
        after = read.cursor
        scores = np.vstack([scores, read.scores]) if rows.height else read.scores
        rows = pl.concat([rows, read.rows], how="diagonal_relaxed")
        while end := _end(rows, size, sampled):
            yield Rows(*_sample(rows[:end], scores[:end]), complete=True, size=end + left_out)
            rows, scores, sampled, left_out = rows[end:], scores[end:], 0, 0
        if (held := rows.height) > _room(rows) or sampled:
            rows, scores = _sample(rows, scores)
            sampled, left_out = rows.height, left_out + held - rows.height
    if rows.height:
        yield Rows(rows, scores, bool(sampled) or _is_full(rows, size), rows.height + left_out)


def recent_rows(log: PredictionLog, history: History, progress: Progress) -> Logged:
    """The newest window's rows, or their end if they are many, or more if they are few."""
    least, most = _RECENT_ROWS
    [(first, last)] = history.query(
        "SELECT first, last FROM windows WHERE number = ?", progress.newest
    )
    after = max(0, min(first - 1, last - least), last - most)
    return read_new(log, progress.version, after, most)


def _end(rows: pl.DataFrame, size: int | timedelta, sampled: int) -> int | None:
    """Where the first window ends, if the rows go on beyond it."""
    if rows.is_empty():
        return None
    times = rows[AT].to_physical().to_numpy()
    enough = sampled or _room(rows)
    if isinstance(size, timedelta):
        periods = times // (size // timedelta(microseconds=1))
        enough = int(np.flatnonzero(periods > periods[0]).min(initial=enough))
    elif not sampled:
        enough = min(size, enough)
    # A batch stays whole: part of a sorted file is no sample of it.
    ends = enough + np.flatnonzero(np.diff(times[enough - 1 :]))
    return int(ends[0]) if len(ends) else None


def _room(rows: pl.DataFrame) -> int:
    """How many rows like these a window holds."""
    weight = rows.estimated_size() / max(rows.height, 1)
    return min(MOST_ROWS, 2 + int(_MOST_BYTES / max(weight, 1)))


def _sample(rows: pl.DataFrame, scores: np.ndarray) -> tuple[pl.DataFrame, np.ndarray]:
    """Drawn by a hash, so that early rows have the same chance although they are drawn often."""
    if rows.height <= (room := _room(rows)):
        return rows, scores
    lots = mix(rows[POSITION].to_numpy().astype(np.uint64))
    lots[[0, -1]] = 0  # these say where the window lies
    drawn = np.sort(np.argpartition(lots, room)[:room])
    return rows[drawn], scores[drawn]


def _is_full(rows: pl.DataFrame, size: int | timedelta) -> bool:
    if isinstance(size, int):
        return rows.height >= size
    epoch = datetime.fromtimestamp(0, UTC)
    return (datetime.now(UTC) - epoch) // size > (rows[AT][0] - epoch) // size

"""Reads what is new in the log, at a cost that does not depend on what is old."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import polars as pl

from fullcycle.monitoring.log import (
    AT,
    CORRECTED,
    ID,
    LABEL,
    LABELLED_AT,
    LATENCY,
    POSITION,
    PredictionLog,
)
from fullcycle.monitoring.log.chunks import Chunk, holding, matrix, unpack

_MOST_ROWS = 100_000
_MOST_BYTES = 128 * 2**20


@dataclass(frozen=True)
class Logged:
    rows: pl.DataFrame
    """The inputs as they were typed for the model, beside the log's own columns.

    A column that no row was sent with is absent. With no rows there are no columns.
    """
    scores: np.ndarray
    cursor: int
    """Pass it as `after` to read on. Only an empty result means that the end is reached."""
    rival_scores: np.ndarray | None = None

    @classmethod
    def nothing(cls, cursor: int) -> Logged:
        return cls(pl.DataFrame(), np.empty((0, 0)), cursor)


def read_new(log: PredictionLog, version: int, after: int = 0, limit: int = _MOST_ROWS) -> Logged:
    """The oldest of a version's predictions past a cursor. Fewer than `limit` if they are large."""
    end = log.revision().predictions
    straddling = log.database.value("SELECT max(start) FROM chunks WHERE start <= ?", after + 1)
    query = """SELECT start, size, length(inputs) FROM chunks
        WHERE version = ? AND start BETWEEN ? AND ? AND start + size > ? ORDER BY start LIMIT ?"""
    found = log.database.query(query, version, straddling or 0, end, after + 1, limit)
    if not found:
        return Logged.nothing(max(end, after))
    starts, sizes, weights = np.array(found).T
    wanted = np.minimum(sizes, starts + sizes - after - 1)
    last = min(
        np.searchsorted(wanted.cumsum(), limit),
        np.searchsorted(weights.cumsum(), _MOST_BYTES),
        len(found) - 1,
    )
    query = "SELECT * FROM chunks WHERE version = ? AND start BETWEEN ? AND ? ORDER BY start"
    stored = log.database.query(query, version, int(starts[0]), int(starts[last]))
    if not stored:  # erased since the first query
        return read_new(log, version, after, limit)
    chunks = [Chunk(*each) for each in stored]
    positions = _positions(chunks)
    chosen = np.flatnonzero(positions > after)[:limit]
    return Logged(*_open(log, chunks, chosen), cursor=int(positions[chosen].max(initial=after)))


def read_labelled(
    log: PredictionLog,
    version: int,
    after: int = 0,
    limit: int = _MOST_ROWS,
    rival: int | None = None,
) -> Logged:
    """A version's predictions whose labels came after a cursor, in the order of the log.

    This cursor counts labels. A corrected label comes again. With `rival`, only rows that this
    other version also scored are given, with its scores.
    """
    end = log.revision().labels
    query = """SELECT sequence, position, label, at, corrected FROM labels
        WHERE version = ? AND sequence > ? AND sequence <= ? ORDER BY sequence LIMIT ?"""
    types = {"sequence": int, POSITION: int, LABEL: str, LABELLED_AT: float, CORRECTED: int}
    while found := log.database.query(query, version, after, end, limit):
        after = found[-1][0]
        labels = pl.DataFrame(found, schema=types, orient="row").sort(POSITION)
        held = [Chunk(*each) for each in holding(log.database, labels[POSITION].to_numpy())]
        if chunks := [each for each in reversed(held) if rival in (None, each.rival)]:
            return _with_labels(log, chunks, labels, after, rival)
    return Logged.nothing(max(end, after))


def labels_before(log: PredictionLog, version: int, moment: datetime) -> int:
    """The cursor of `read_labelled` as it stood at a moment."""
    query = (
        "SELECT sequence FROM labels WHERE version = ? AND at < ? ORDER BY sequence DESC LIMIT 1"
    )
    return log.database.value(query, version, moment.timestamp()) or 0


def _with_labels(
    log: PredictionLog, chunks: list[Chunk], labels: pl.DataFrame, cursor: int, rival: int | None
) -> Logged:
    positions = _positions(chunks)
    _, chosen, matched = np.intersect1d(positions, labels[POSITION], True, return_indices=True)
    rows, scores = _open(log, chunks, chosen)
    labels = labels[matched].select(
        LABEL, _as_time(pl.col(LABELLED_AT)), pl.col(CORRECTED).cast(pl.Boolean)
    )
    blobs = [chunk.rival_scores for chunk in chunks]
    rival_scores = matrix(blobs, len(positions))[chosen] if rival else None
    return Logged(rows.hstack(labels), scores, cursor, rival_scores)


def _positions(chunks: Sequence[Chunk]) -> np.ndarray:
    starts, sizes = np.array([chunk[:2] for chunk in chunks]).T
    return np.repeat(starts - (sizes.cumsum() - sizes), sizes) + np.arange(sizes.sum())


def _open(
    log: PredictionLog, chunks: Sequence[Chunk], chosen: np.ndarray
) -> tuple[pl.DataFrame, np.ndarray]:
    positions = _positions(chunks)
    numbers = matrix([chunk.numbers for chunk in chunks], len(positions))[chosen]
    owners = np.repeat(np.arange(len(chunks)), [chunk.size for chunk in chunks])[chosen]
    own = pl.DataFrame(
        {
            POSITION: positions[chosen],
            ID: pl.Series([chunk.token for chunk in chunks]).gather(owners),
            AT: numbers[:, 0],
            LATENCY: numbers[:, 1],
        }
    ).with_columns(
        pl.format("{}-{}", ID, POSITION).alias(ID),
        _as_time(pl.col(AT)),
        pl.col(LATENCY).fill_nan(None),
    )
    return unpack(log.database, chunks)[chosen].hstack(own), numbers[:, 2:]


def _as_time(seconds: pl.Expr) -> pl.Expr:
    return (seconds * 1e6).round().cast(pl.Int64).cast(pl.Datetime("us", "UTC"))

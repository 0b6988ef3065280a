"""Adds predictions to the log."""

import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np
import polars as pl

from fullcycle.monitoring.log import ANSWER, PredictionLog
from fullcycle.monitoring.log.chunks import Chunk, pack
from fullcycle.monitoring.log.totals import add_to_totals

When = datetime | pl.Series | None
"""One time, or a time for each row, or now. A time without a zone is taken as UTC."""

# Reading or erasing one row unpacks its whole chunk.
_CHUNK_ROWS = 65_536
_CHUNK_BYTES = 32 * 2**20


class Rival(NamedTuple):
    """What another version made of the same rows."""

    version: int
    scores: np.ndarray


@dataclass(frozen=True)
class Ids:
    """The ids of consecutive predictions: a shared random token, then each one's position."""

    token: str
    start: int
    size: int

    @classmethod
    def fresh(cls, start: int, size: int) -> Ids:
        # The letter keeps a spreadsheet from reading an id as a number or a date.
        return cls("p" + secrets.token_hex(6), start, size)

    def to_list(self) -> list[str]:
        return [f"{self.token}-{at}" for at in range(self.start, self.start + self.size)]

    def to_series(self) -> pl.Series:
        positions = pl.int_range(self.start, self.start + self.size, eager=True)
        return (f"{self.token}-" + positions.cast(pl.String)).alias("prediction_id")


def append(
    log: PredictionLog,
    version: int,
    rows: pl.DataFrame,
    scores: np.ndarray,
    *,
    answers: pl.Series | Sequence[object] | None = None,
    at: When = None,
    latency: Sequence[float] | None = None,
    rival: Rival | None = None,
) -> Ids:
    """Store typed rows with their scores, all or none. Once this returns they outlive a kill."""
    if not (size := len(scores)):
        return Ids.fresh(1, 0)
    numbers = np.empty((size, 2 + scores.shape[1]), dtype="<f8")
    numbers[:, 0], numbers[:, 2:] = seconds(at), scores
    numbers[:, 1] = np.nan if latency is None else latency
    keys = rows.get_column(log.key, default=None) if log.key else None
    kept = _kept(log, rows, answers, size)
    step = min(_CHUNK_ROWS, max(1, size * _CHUNK_BYTES // max(1, int(kept.estimated_size()))))
    parts = [slice(first, first + step) for first in range(0, size, step)]
    packed = [pack(kept[part] if step < size else kept) for part in parts]

    with log.database.transaction():
        ids = Ids.fresh(log.database.advance("predictions", size) + 1, size)
        for part, inputs in zip(parts, packed, strict=True):
            inputs.store_layout(log.database)
            Chunk(
                start=ids.start + part.start,
                size=len(numbers[part]),
                token=ids.token,
                version=version,
                newest=float(numbers[part, 0].max()),
                rival=rival.version if rival else None,
                layout=inputs.layout,
                numbers=numbers[part].tobytes(),
                rival_scores=rival.scores[part].astype("<f8").tobytes() if rival else None,
                inputs=inputs.inputs,
            ).store(log.database)
        if keys is not None:
            pairs = enumerate(keys.cast(pl.String).to_list(), ids.start)
            given = [(position, key) for position, key in pairs if key is not None]
            log.database.for_each("INSERT INTO keys VALUES (?, ?)", given)
        add_to_totals(log.database, version, numbers[:, 0], numbers[:, 1])
    return ids


def seconds(at: When) -> float | np.ndarray:
    if isinstance(at, pl.Series):
        return at.cast(pl.Datetime("us")).dt.epoch("us").to_numpy() / 1e6
    return at.replace(tzinfo=at.tzinfo or UTC).timestamp() if at else time.time()


def _kept(
    log: PredictionLog, rows: pl.DataFrame, answers: pl.Series | Sequence[object] | None, size: int
) -> pl.DataFrame:
    given = pl.Series(ANSWER, [None] * size if answers is None else answers)
    kept = rows.hstack([given if given.dtype == pl.String else given.cast(pl.String)])
    for name in set(log.never_log) & set(kept.columns):
        kept.drop_in_place(name)
    return kept

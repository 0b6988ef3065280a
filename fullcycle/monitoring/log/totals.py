"""Traffic and latency by time, from counts that are kept up as predictions are stored."""

from bisect import bisect_left
from collections import Counter
from datetime import datetime, timedelta
from math import isnan

import numpy as np
import polars as pl

from fullcycle.monitoring.log import PredictionLog
from fullcycle.monitoring.log.database import Database

_MINUTE, _HOUR = 60, 3600
# Latency is counted in bands, each 19% wider than the one before. Band 0 is for no latency.
_EDGES = [1e-4 * 2 ** (step / 4) for step in range(80)]
_FEW = 64
_ADD = """INSERT INTO totals VALUES (?, ?, ?, ?, ?) ON CONFLICT (grain, start, version, band)
    DO UPDATE SET predictions = totals.predictions + excluded.predictions"""
_QUANTILES = {"latency_p50": 0.5, "latency_p95": 0.95, "latency_p99": 0.99}


def add_to_totals(database: Database, version: int, at: np.ndarray, latency: np.ndarray) -> None:
    if len(at) > _FEW:
        bands = np.where(np.isnan(latency), 0, np.searchsorted(_EDGES, latency) + 1)
        cells = Counter(((at // _MINUTE).astype(np.int64) * 100 + bands).tolist())
    else:
        cells = Counter(map(_cell, at.tolist(), latency.tolist(), strict=True))
    database.for_each(
        _ADD,
        [
            (grain, cell // 100 * _MINUTE // grain * grain, version, cell % 100, count)
            for cell, count in cells.items()
            for grain in (_MINUTE, _HOUR)
        ],
    )


def _cell(at: float, latency: float) -> int:
    """A minute and a band as one number."""
    return int(at // _MINUTE) * 100 + (0 if isnan(latency) else bisect_left(_EDGES, latency) + 1)


def traffic(
    log: PredictionLog,
    every: timedelta = timedelta(hours=1),
    since: datetime | None = None,
    until: datetime | None = None,
) -> pl.DataFrame:
    """A row for each period and version with traffic: `at`, `version`, `predictions`, and the
    seconds `latency_p50`, `latency_p95` and `latency_p99`, which are within 9% of the truth.

    Periods are whole minutes. Whole hours are much the quicker over a long range.
    """
    step = max(1, round(every.total_seconds() / _MINUTE)) * _MINUTE
    grain = _MINUTE if step % _HOUR else _HOUR
    first = int(since.timestamp()) // grain * grain if since else -(2**62)
    last = int(until.timestamp()) if until else 2**62
    query = f"""SELECT start / {step} * {step}, version, band,
        CAST(sum(predictions) AS BIGINT) FROM totals
        WHERE grain = ? AND start BETWEEN ? AND ? GROUP BY 1, 2, 3 ORDER BY 1, 2, 3"""
    types = dict.fromkeys(["at", "version", "band", "predictions"], pl.Int64)
    counts = pl.DataFrame(log.database.query(query, grain, first, last), types, orient="row")
    timed = pl.col("predictions") * (pl.col("band") > 0)
    middle = _EDGES[0] * 2 ** ((pl.col("band") - 1.5) / 4)
    quantiles = {
        name: middle.filter((timed > 0) & (timed.cum_sum() >= share * timed.sum())).first()
        for name, share in _QUANTILES.items()
    }
    periods = counts.group_by("at", "version", maintain_order=True)
    return periods.agg(pl.col("predictions").sum(), **quantiles).with_columns(
        (pl.col("at") * 10**6).cast(pl.Datetime("us", "UTC"))
    )

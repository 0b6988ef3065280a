"""Charts of traffic and latency, from the totals that the prediction log keeps."""

from datetime import datetime, timedelta

import polars as pl

from fullcycle.dashboard.charts.figures import (
    FROM_ZERO,
    PALE,
    SECOND,
    Chart,
    axis,
    bars,
    line,
    rule,
    time_axis,
)
from fullcycle.monitoring.log import PredictionLog
from fullcycle.monitoring.log.totals import traffic
from fullcycle.release.history import Event

MOST_PERIODS = 200
_PERIODS = {
    "minute": timedelta(minutes=1),
    "10 minutes": timedelta(minutes=10),
    "hour": timedelta(hours=1),
    "6 hours": timedelta(hours=6),
    "day": timedelta(days=1),
    "week": timedelta(weeks=1),
    "30 days": timedelta(days=30),
    "year": timedelta(days=365),
}


def traffic_charts(log: PredictionLog, since: datetime | None, events: list[Event]) -> list[Chart]:
    if not (found := _periods(log, since)):
        return []
    name, rows = found
    # Where two versions answered in one period, the slower stands for both.
    periods = rows.group_by("at").agg(pl.sum("predictions"), pl.max("^latency_.*$")).sort("at")
    step, first, last = _PERIODS[name], periods["at"][0], periods["at"][-1]
    time = time_axis(min(first, last - 10 * step) - step, last + step)
    # Of releases that are too close to label, the last.
    near = {(e.at - first) // (8 * step): e for e in events if first < e.at < last + step}
    marks = [rule(f"v{event.version}", x=event.at) for event in near.values()]
    counts = periods["predictions"].to_list()
    columns = bars("Predictions", periods["at"].to_list(), counts, PALE)
    charts = [
        Chart(
            "Traffic",
            f"{sum(counts):,} predictions. The busiest {name} had {max(counts):,}.",
            time,
            axis(f"Predictions per {name}"),
            [columns | {"width": step.total_seconds() * 800, "offset": 0}],
            marks,
        )
    ]
    if (timed := periods.drop_nulls("latency_p50")).height:
        times = timed["at"].to_list()
        median, tail = ((timed[f"latency_{part}"] * 1000).to_list() for part in ("p50", "p99"))
        says = (
            f"In the newest {name}, half of the answers took under {median[-1]:,.1f} ms, "
            f"and 99% under {tail[-1]:,.1f} ms."
        )
        lines = [line("Median", times, median), line("99th percentile", times, tail, SECOND, "dot")]
        charts.append(Chart("Latency", says, time, axis("Milliseconds", **FROM_ZERO), lines, marks))
    return charts


def _periods(log: PredictionLog, since: datetime | None) -> tuple[str, pl.DataFrame] | None:
    """From days, which are quick over any range, down to the finest period that is not too many."""
    name, rows = "day", traffic(log, _PERIODS["day"], since)
    while rows.height:
        first, last = rows["at"][0], rows["at"][-1] + _PERIODS[name]
        span = last - max(first, since or first)
        fitting = next((n for n, step in _PERIODS.items() if span / step <= MOST_PERIODS), "year")
        if fitting == name:
            return name, rows
        rows, coarser = traffic(log, _PERIODS[fitting], since), _PERIODS[fitting] > _PERIODS[name]
        name = fitting
        if coarser:
            return name, rows
    return None

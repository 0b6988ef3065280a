"""How often drift is flagged when nothing changed, and how soon when something did."""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from scipy.signal import lfilter

from benchmarks import datasets, harness
from benchmarks.comparison import Comparison
from fullcycle import check_drift
from fullcycle.monitoring.drift.reference import Reference
from fullcycle.monitoring.drift.stream import judge
from fullcycle.params.monitor import Monitor

RANDOM, SETTINGS = np.random.default_rng(0), Monitor()
OLDER = pl.col("age") + 5


def features(data):
    table = datasets.adult(data)
    return pl.from_pandas(table.train.drop(columns=table.target))


def draw(rows, count):
    return rows[RANDOM.integers(rows.height, size=count)]


def flagged(reference, current):
    found = check_drift(reference, current)
    return found.drifted + ([found.joint] if found.joint else [])


def single_windows(adult, repeats):
    for size, window in [(1000, 200), (20_000, 200), (1000, 5000), (20_000, 5000), (1000, 10**6)]:
        pairs = (
            (draw(adult, size), draw(adult, window))
            for _ in range(repeats // (1 + 9 * (window > 5000)))
        )
        found = [(flagged(old, new), flagged(old, new.with_columns(OLDER))) for old, new in pairs]
        false, caught = np.mean([(bool(same), "age" in older) for same, older in found], axis=0)
        yield size, window, len(found), f"{false:.1%}", f"{caught:.1%}"


def versus(data):
    reference = draw(adult := features(data), 20_000)
    windows = [draw(adult, 200) for _ in range(100)]
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.parquet") for number in range(1 + len(windows))]
        for rows, path in zip([reference, *windows], paths, strict=True):
            rows.write_parquet(path)
        theirs = sum(harness.run_peer("evidently_drift.py", *paths)["flagged"])
    ours = sum(bool(flagged(reference, window)) for window in windows)
    yield Comparison("100 windows of 200 unchanged rows", "Evidently 0.7", "Flagged", ours, theirs)


def first_alarm(reference, rows, window, in_time_order):
    """The number of the first window that raises an alarm, or None."""
    learnt, tallies = Reference.fit(reference.to_dict(), in_time_order=in_time_order), []
    for number, part in enumerate(rows.iter_slices(window), start=1):
        tallies.append(learnt.tally(part.to_dict()))
        if judge(learnt, tallies, SETTINGS.drift_false_alarms, SETTINGS.min_shift).alarms:
            return number
    return None


def autocorrelated(rows, memory):
    noise = RANDOM.normal(size=(rows + 1000, 4)) * np.sqrt(1 - memory**2)
    return pl.DataFrame(lfilter([1], [1, -memory], noise, axis=0)[1000:], schema=["age", *"bcd"])


def seasonal(rows, period):
    phases = 2 * np.pi * (np.arange(rows)[:, None] / period + RANDOM.random(4))
    return pl.DataFrame(np.sin(phases) + RANDOM.normal(size=(rows, 4)), schema=["age", *"bcd"])


def streams(adult, repeats):
    sources = {
        "Adult, reference of 1,000": (lambda n: draw(adult, n), 1000, False, 5),
        "Adult, reference of 20,000": (lambda n: draw(adult, n), 20_000, False, 5),
        "Autocorrelation 0.5": (lambda n: autocorrelated(n, 0.5), 5000, True, 1),
        "Autocorrelation 0.9": (lambda n: autocorrelated(n, 0.9), 5000, True, 2),
        "Autocorrelation 0.9, no time column": (lambda n: autocorrelated(n, 0.9), 5000, False, 2),
        "Season of 7 windows": (lambda n: seasonal(n, 1400), 5000, True, 2),
    }
    for name, (make, size, timed, step) in sources.items():
        false, delays = [], []
        for _ in range(repeats):
            rows = make(size + 100 * 200)
            reference, traffic = rows[:size], rows[size:]
            false.append(first_alarm(reference, traffic, 200, timed) is not None)
            late = pl.int_range(pl.len()) >= 12 * 200
            shifted = traffic[: 24 * 200].with_columns(pl.col("age") + step * late)
            delays.append((first_alarm(reference, shifted, 200, timed) or 99) - 12)
        soon = [f"{np.mean([0 < delay <= most for delay in delays]):.0%}" for most in (3, 12)]
        yield name, f"{np.mean(false):.0%}", f"+{step}", *soon


if __name__ == "__main__":
    parser = harness.arguments(__doc__)
    parser.add_argument("--windows", type=int, default=200, help="repeats of each single window")
    parser.add_argument("--streams", type=int, default=40, help="repeats of each stream")
    given = parser.parse_args()
    adult = features(given.data)
    if given.windows:
        header = ["Reference", "Window", "Repeats", "Unchanged: flagged", "Age + 5: caught"]
        harness.print_table(header, single_windows(adult, given.windows))
    if given.streams:
        header = ["Traffic", "Any alert in 100 windows", "Shift", "Caught in 3 windows", "In 12"]
        harness.print_table(header, streams(adult, given.streams))

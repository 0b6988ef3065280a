"""The slice search on Adult: its false alarms, its power, and its speed beside sliceline."""

import json
import sys
import tempfile
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
import polars as pl

import fullcycle
from benchmarks import datasets, harness
from benchmarks.comparison import Comparison
from fullcycle.analysis.slices.rules import matches

# In a process of its own, so that the peak memory is the search's.
OURS = """
import json, re, sys, time, polars
from fullcycle import find_slices
rows = polars.read_parquet(sys.argv[1])
start = time.perf_counter()
find_slices(rows.drop("error"), rows["error"])
seconds = time.perf_counter() - start
megabytes = int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1024
print(json.dumps({"seconds": seconds, "megabytes": megabytes}))
"""


def mistakes(data):
    """Adult's test rows, and whether plain LightGBM gets each wrong."""
    table = datasets.adult(data)
    both, count = pd.concat([table.train, table.test]), len(table.train)
    labels = both.pop(table.target).to_numpy()
    both = both.astype(dict.fromkeys(both.select_dtypes("str"), "category"))
    model = lightgbm.LGBMClassifier(verbosity=-1).fit(both[:count], labels[:count])
    features = pl.from_pandas(table.test.drop(columns=table.target))
    return features, model.predict(both[count:]) != labels[count:]


def plant(rows, rng):
    """About 3% of the rows, by random conditions on two of the columns."""
    while True:
        inside = np.ones(rows.height, dtype=bool)
        for name in rng.choice(rows.columns, 2, replace=False):
            value = rows[name].drop_nulls().sample(1, seed=int(rng.integers(2**31)))[0]
            if isinstance(value, str):
                met = rows[name] == value
            else:
                met = rows[name] >= value if rng.random() < 0.5 else rows[name] <= value
            inside &= met.fill_null(False).to_numpy() & (0.05 < met.mean() < 0.6)
        if 0.027 < inside.mean() < 0.033:
            return inside


def is_found(rows, planted, errors):
    """Some slice shares more than half of the rows that are in it or in the planted one."""
    members = (matches(each.conditions, rows) for each in fullcycle.find_slices(rows, errors))
    return any((inside & planted).sum() > (inside | planted).sum() / 2 for inside in members)


def versus(data):
    features, errors = mistakes(data)
    with tempfile.TemporaryDirectory() as folder:
        features.with_columns(error=errors).write_parquet(path := Path(folder, "rows.parquet"))
        ours = json.loads(harness.timed(sys.executable, "-c", OURS, path)[1])
        theirs = harness.run_peer("sliceline_slices.py", path)
    for key, measure in {"seconds": "Seconds", "megabytes": "Peak MB"}.items():
        yield Comparison("Error slices on Adult", "sliceline 0.3", measure, ours[key], theirs[key])


def main():
    parser = harness.arguments(__doc__)
    parser.add_argument("--runs", type=int, default=100, help="simulations of each kind")
    given = parser.parse_args()
    rng, (features, errors) = np.random.default_rng(0), mistakes(given.data)
    runs, rows = range(given.runs), features.head(16_000)
    alarms = [bool(fullcycle.find_slices(features, rng.permutation(errors))) for _ in runs]
    print(f"Shuffled errors give a slice in {np.mean(alarms):.1%} of {given.runs} runs.")
    for rate in (errors.mean(), 0.05):
        plants = (plant(rows, rng) for _ in runs)
        found = [is_found(rows, p, rng.random(len(p)) < rate * (1 + 2 * p)) for p in plants]
        print(f"At an error rate of {rate:.0%}, a planted slice is found in {np.mean(found):.1%}.")


if __name__ == "__main__":
    main()

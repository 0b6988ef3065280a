"""Times collect, validate and split against one `pandas.read_csv` of the same file.

The table is made here, so no data folder is needed. Each figure is the best of several runs.
"""

import argparse
import json
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import polars as pl

from benchmarks.harness import print_table
from fullcycle.stages import collect, split, validate
from fullcycle.workspace import Workspace


def table(rows):
    """Twenty columns: an id, a date, five categories, twelve numbers and a label."""
    rng = np.random.default_rng(0)
    columns = {
        "id": np.arange(rows),
        "day": np.datetime64("2020-01-01") + rng.integers(0, 1500, rows),
        **{f"kind{n}": pl.Series(rng.integers(0, 3**n, rows)).cast(str) + "x" for n in range(1, 6)},
        **{f"count{n}": rng.poisson(5**n, rows) for n in range(4)},
        **{f"size{n}": rng.normal(size=rows).round(5) for n in range(8)},
    }
    risk = columns["size0"] + columns["size1"] + rng.logistic(size=rows)
    return pl.DataFrame(columns | {"label": np.where(risk > 1, "yes", "no")})


def seconds(job, argument, repeats):
    """Elapsed and processor time. On a busy machine only the second means much."""
    times = []
    for _ in range(repeats):
        start = np.array([time.perf_counter(), time.process_time()])
        job(argument)
        times.append([time.perf_counter(), time.process_time()] - start)
    return np.min(times, axis=0)


def measure(rows, repeats):
    with TemporaryDirectory() as folder:
        workspace, source = Workspace(Path(folder)), Path(folder, "data.csv")
        table(rows).write_csv(source)
        settings = {"data": {"source": source.name, "target": "label"}}
        (workspace.root / "params.yaml").write_text(json.dumps(settings))

        def first_collection(workspace):
            workspace.contract.unlink(missing_ok=True)
            collect.run(workspace)

        peer = seconds(pd.read_csv, source, repeats)
        ours = [
            seconds(run, workspace, repeats) for run in (first_collection, validate.run, split.run)
        ]
    times = np.array([peer, *ours, sum(ours)]).T
    return [
        [f"{rows:,}", clock, *(f"{each:.2f} s" for each in line), f"{line[-1] / line[0]:.1f}"]
        for clock, line in zip(("elapsed", "processor"), times, strict=True)
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    print_table(
        ["Rows", "Time", "pandas.read_csv", "collect", "validate", "split", "All three", "Ratio"],
        [line for rows in options.rows for line in measure(rows, options.repeats)],
    )


if __name__ == "__main__":
    main()

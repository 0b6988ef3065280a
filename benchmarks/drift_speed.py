"""Times drift on a million rows beside NannyML and Evidently, and a check by the log's size."""

import tempfile
import time
from pathlib import Path

import pandas as pd
import polars as pl

from benchmarks import datasets, harness
from fullcycle import check_drift, load
from fullcycle.monitoring.check import check
from fullcycle.monitoring.history import History
from fullcycle.monitoring.log import PredictionLog
from fullcycle.monitoring.log.writing import append
from fullcycle.monitoring.progress import Progress
from fullcycle.workspace import Workspace
from tests.projects import Project, customers


def best_of(repeats, job, prepare=lambda: None):
    times = []
    for _ in range(repeats):
        prepare()
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def beside_peers(data, folder):
    adult = datasets.adult(data)
    rows = adult.train.drop(columns=adult.target)
    paths = folder / "reference.parquet", folder / "current.parquet"
    rows.to_parquet(paths[0])
    rows.sample(10**6, replace=True, random_state=0, ignore_index=True).to_parquet(paths[1])
    tables = [pd.read_parquet(path) for path in paths]
    own = best_of(1, lambda: check_drift(*tables))
    yield "Fullcycle, first call", f"{own:.2f}", ""
    yield "Fullcycle, called again", f"{best_of(3, lambda: check_drift(*tables)):.2f}", ""
    peers = {"NannyML": ("nannyml_monitor.py", "drift"), "Evidently": ("evidently_drift.py",)}
    for name, script in peers.items():
        seconds = harness.run_peer(*script, *paths)["seconds"]
        yield name, f"{seconds:.2f}", f"{seconds / own:.1f}"


def by_log_size(folder):
    project = Project.init(folder, customers(), "--target", "churned", "--effort", "fast")
    workspace = Workspace(project.run_stages().root)
    bundle, log = load(folder), PredictionLog.of(workspace)
    scored = bundle.score_with_warnings(customers(1000, 1))
    big = pl.concat([scored.rows] * 1000), scored.scores.repeat(1000, axis=0)
    for millions in (0, 10):
        for _ in range(millions):
            append(log, 1, *big)
        with History.of(workspace, create=True) as history:
            # The old rows count as checked, as they would be by now.
            progress = Progress.of(history, 1)
            progress.seen = progress.closed = log.revision().predictions
            progress.save(history)
        seconds = best_of(
            15, lambda: check(workspace), lambda: append(log, 1, scored.rows, scored.scores)
        )
        yield f"{millions * 10**6:,}", f"{seconds:.3f}"


if __name__ == "__main__":
    given = harness.arguments(__doc__).parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        harness.print_table(["Tool", "Seconds", "Ratio"], beside_peers(given.data, Path(scratch)))
        header = ["Old rows in the log", "Seconds to check 1,000 new ones"]
        harness.print_table(header, by_log_size(Path(scratch) / "project"))

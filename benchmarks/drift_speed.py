"""Times drift on a million rows beside NannyML and Evidently, and a check by the log's size."""

import tempfile
import time
from pathlib import Path

import pandas as pd
import polars as pl

from benchmarks import datasets, harness
from benchmarks.comparison import Comparison
from fullcycle import check_drift, load
from fullcycle.monitoring.check import check
from fullcycle.monitoring.history import History
from fullcycle.monitoring.log import PredictionLog
from fullcycle.monitoring.log.writing import append
from fullcycle.monitoring.progress import Progress
from fullcycle.workspace import Workspace
from tests.projects import Project, customers

PEERS = {"NannyML 0.13": ["nannyml_monitor.py", "drift"], "Evidently 0.7": ["evidently_drift.py"]}


def best_of(repeats, job, prepare=lambda: None):
    times = []
    for _ in range(repeats):
        prepare()
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def versus(data):
    adult = datasets.adult(data)
    rows = adult.train.drop(columns=adult.target)
    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, "reference.parquet"), Path(folder, "current.parquet")
        rows.to_parquet(paths[0])
        rows.sample(10**6, replace=True, random_state=0, ignore_index=True).to_parquet(paths[1])
        tables = [pd.read_parquet(path) for path in paths]
        own = best_of(1, lambda: check_drift(*tables))
        for name, script in PEERS.items():
            seconds = harness.run_peer(*script, *paths)["seconds"]
            yield Comparison("Drift in a million rows", name, "Seconds", own, seconds)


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
    with tempfile.TemporaryDirectory() as scratch:
        header = ["Old rows in the log", "Seconds to check 1,000 new ones"]
        harness.print_table(header, by_log_size(Path(scratch) / "project"))

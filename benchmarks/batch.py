"""`fullcycle predict` on a million rows of Adult, beside LightGBM's own predict on them.

LightGBM gets models with as many trees and leaves as the bundle's, and rows that are already
encoded in memory. Fullcycle's time is the whole command's, from CSV to CSV.
"""

import shutil
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

import lightgbm
import onnx
import polars as pl
import psutil

from benchmarks.harness import arguments, environment, print_table
from benchmarks.serving import adult_project
from fullcycle.release.loading import load
from fullcycle.schema.conform import conform


def native_seconds(project, rows):
    bundle, train = load(project), pl.read_csv(project / "train.csv")
    learnt, scored = (
        bundle.input.encode(conform(each, bundle.schema, bundle.schema.features))["dense"]
        for each in (train, rows)
    )
    categories = list(range(len(bundle.input.numbers), learnt.shape[1]))
    data = lightgbm.Dataset(learnt, bundle.task.encode(train)[:, 0], categorical_feature=categories)
    boosters = [
        lightgbm.train({"objective": "binary", "num_leaves": leaves, "verbose": -1}, data, trees)
        for trees, leaves in tree_shapes(bundle)
    ]
    start = time.perf_counter()
    for booster in boosters:
        booster.predict(scored)
    return time.perf_counter() - start


def tree_shapes(bundle):
    for name in bundle.manifest.weights:
        for node in onnx.load_from_string(bundle.files[name]).graph.node:
            for attribute in (each for each in node.attribute if each.name == "target_treeids"):
                leaves = Counter(attribute.ints)
                yield len(leaves), max(leaves.values())


def scoring(project, source, *options):
    shutil.rmtree(project / "traffic", ignore_errors=True)
    command = ["fullcycle", "predict", source, "-o", source.with_name("out.csv"), *options]
    start, peak = time.perf_counter(), 0
    with psutil.Popen(
        command, cwd=project, env=environment(), stdout=subprocess.DEVNULL
    ) as process:
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
    assert process.returncode == 0
    return f"{time.perf_counter() - start:.1f}", f"{peak / 1e6:.0f}"


def results(project, folder, count):
    test = pl.read_csv(project / "test.csv").drop("income")
    rows, source = test.sample(count, with_replacement=True, seed=0), folder / "in.csv"
    yield "LightGBM's predict", f"{count:,}", f"{native_seconds(project, rows):.1f}", ""
    rows.write_csv(source)
    yield "`predict --no-log`", f"{count:,}", *scoring(project, source, "--no-log")
    yield "`predict`", f"{count:,}", *scoring(project, source)


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--projects", type=Path, help="keeps trained projects between runs")
    parser.add_argument("--rows", type=int, default=1_000_000)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        project = adult_project(given.data, (given.projects or Path(scratch)).resolve())
        print_table(
            ["Job", "Rows", "Seconds", "Peak MB"], results(project, Path(scratch), given.rows)
        )

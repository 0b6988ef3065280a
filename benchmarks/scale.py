"""The time and peak memory of each stage with DVC's share, as a table or a folder of images grows.

The data is made here, so no data folder is needed. It needs Linux.
"""

import argparse
import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from PIL import Image

from benchmarks.data_speed import table
from benchmarks.harness import environment, print_table
from fullcycle.stages.graph import STAGES


def write_table(folder, rows):
    table(rows).with_columns(("kind " + pl.col("^kind.$")).name.keep()).write_csv(
        folder / "data.csv"
    )
    return [folder / "data.csv", "--target", "label"]


def write_images(folder, count):
    """Noisy JPEGs of 256 by 256 pixels and about 50 kB, in two classes of brightness."""
    rng = np.random.default_rng(0)
    for number in range(count):
        path = folder / "images" / ("dark", "light")[number % 2] / f"{number}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        pixels = rng.integers(0, 200, (256, 256, 3), np.uint8) + np.uint8(number % 2 * 20)
        Image.fromarray(pixels).save(path, quality=88)
    return [folder / "images"]


def cost(*words, cwd):
    """Elapsed seconds, processor seconds, and the most memory held, in GB."""
    start = time.perf_counter()
    process = subprocess.Popen(words, cwd=cwd, env=environment(), stdout=sys.stderr)
    _, status, used = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{words} failed.")
    return time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e9


def steps(write, size, options):
    with TemporaryDirectory() as folder:
        # A child's peak memory counts what its parent holds, so the data is made elsewhere.
        with ProcessPoolExecutor(1, get_context("spawn")) as elsewhere:
            source = elsewhere.submit(write, Path(folder), size).result()
        yield "init", cost("fullcycle", "init", "project", "--data", *source, *options, cwd=folder)
        costs = []
        for stage in STAGES:
            costs.append(cost("dvc", "repro", "--single-item", stage, cwd=Path(folder, "project")))
            yield stage, costs[-1]
        yield "All stages", (*np.sum(costs, axis=0)[:2], np.max(costs, axis=0)[2])


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to `init`.")
    parser.add_argument("--rows", type=int, nargs="+", default=[1_000_000, 10_000_000])
    parser.add_argument("--images", action="store_true", help="each row is an image")
    given, options = parser.parse_known_args()
    write = write_images if given.images else write_table
    print_table(
        ["Rows", "Step", "Elapsed", "Processor", "Peak memory"],
        (
            [f"{size:,}", step, f"{elapsed:.0f} s", f"{busy:.0f} s", f"{peak:.1f} GB"]
            for size in given.rows
            for step, (elapsed, busy, peak) in steps(write, size, options)
        ),
    )


if __name__ == "__main__":
    main()

"""How quickly each page answers with a million logged predictions, and what predictions notice."""

import json
import statistics
import threading
import time
from datetime import UTC, datetime, timedelta

import httpx
import numpy as np
import polars as pl

from benchmarks import datasets
from benchmarks.harness import arguments, print_table, timed
from benchmarks.load import HOST, drive, running
from benchmarks.projects import table_files, table_project, time_stage
from fullcycle.dashboard.rendering import PAGES
from fullcycle.monitoring.log import PredictionLog
from fullcycle.monitoring.log.labels import add_labels
from fullcycle.monitoring.log.writing import append
from fullcycle.release.loading import load
from fullcycle.schema.conform import conform, labels_in
from fullcycle.workspace import Workspace

PATHS = ["/", *(f"/{page}" for page in PAGES[1:])]
VISITS, REFRESH_SECONDS = 7, 1
OPENING_SECONDS = 2
"""From the server's first answer until a person has opened the page."""


def log_traffic(root, rows, count, days):
    """Rows drawn from the test rows, spread evenly over the last days. A tenth get labels."""
    bundle, log, rng = load(root), PredictionLog.of(Workspace(root)), np.random.default_rng(0)
    typed = conform(rows, bundle.schema, bundle.schema.features)
    scores, labels = bundle.scores(typed), labels_in(rows, bundle.schema)
    start = datetime.now(UTC) - timedelta(days=days)
    times = pl.datetime_range(start, start + timedelta(days), timedelta(days) / count, eager=True)
    for part in np.array_split(np.arange(count), 100):
        drawn, latency = rng.integers(rows.height, size=len(part)), rng.lognormal(-7, 1, len(part))
        ids = append(log, 1, typed[drawn], scores[drawn], at=times.gather(part), latency=latency)
        add_labels(log, ids.to_series()[::10], labels.gather(drawn[::10]))


def visit(client, path):
    start = time.perf_counter()
    size = len(client.get(path).raise_for_status().content)
    return 1000 * (time.perf_counter() - start), size / 1000


def keep_open(client, closed):
    while not closed.wait(REFRESH_SECONDS):
        client.get("/monitoring").raise_for_status()


def measure(root, body):
    with (
        running(["fullcycle", "serve"], body, root) as server,
        httpx.Client(
            base_url=f"http://{HOST}:{server.port}", trust_env=False, timeout=60
        ) as client,
    ):
        time.sleep(OPENING_SECONDS)
        rows = []
        for path in PATHS:
            times, sizes = zip(*(visit(client, path) for _ in range(1 + VISITS)), strict=True)
            rows.append(
                [path, *(f"{n:.0f}" for n in (times[0], statistics.median(times[1:]), sizes[-1]))]
            )
        print_table(["Page", "First visit, ms", "Then, ms", "kB"], rows)

        alone, closed = drive(server.port, [body], 1, 5), threading.Event()
        (reader := threading.Thread(target=keep_open, args=(client, closed))).start()
        watched = drive(server.port, [body], 1, 5)
        closed.set()
        reader.join()
    cases = {"No page open": alone, "Monitoring reloaded each second": watched}
    rows = [[name, f"{rate:,.0f}", f"{p99:.1f}"] for name, (rate, p99, _) in cases.items()]
    print_table(["Predictions", "Requests/s", "p99, ms"], rows)


def main():
    parser = arguments(__doc__)
    parser.add_argument("--predictions", type=int, default=1_000_000)
    parser.add_argument("--days", type=int, default=90)
    given = parser.parse_args()
    table = datasets.adult(given.data)
    quick = ["--effort", "fast", "--set", "train.models=[linear]"]
    with table_files(table) as files, table_project(table, files, *quick) as root:
        timed("dvc", "repro", cwd=root)
        rows = pl.read_csv(files[1])
        log_traffic(root, rows, given.predictions, given.days)
        timed("fullcycle", "monitor", cwd=root)
        print(f"The report stage takes {time_stage(root, 'report'):.2f} s.")
        measure(root, json.dumps(rows.row(0, named=True)).encode())


if __name__ == "__main__":
    main()

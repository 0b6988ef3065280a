"""One row a request, one worker: Fullcycle with validation and logging on, beside BentoML."""

import base64
import json
import shutil
import tempfile
from pathlib import Path

import polars as pl

from benchmarks import datasets
from benchmarks.harness import PEERS, arguments, print_table, run_peer, timed
from benchmarks.load import drive, running
from fullcycle.data.sources import read
from fullcycle.release.loading import load

HEADER = ["Server", "req/s, 1", "p99 ms, 1", "req/s, 32", "p99 ms, 32", "MB", "First answer, s"]
SOURCES = {
    "text": ["sms_spam/SMSSpamCollection", "--target", "column_1"],
    "images": ["flowers/flowers.zip"],
    "audio": ["spoken_digits/spoken_digits.zip"],
}


def adult_project(data, projects):
    if not (project := projects / "adult").exists():
        project.mkdir(parents=True)
        train, _ = datasets.adult(data).write(project)
        _train(project, train, "--target", "income", "--sensitive", "sex,race")
    return project


def _train(project, source, *options):
    timed("fullcycle", "init", project, "--data", source, *options)
    timed("dvc", "repro", cwd=project)


def measure(name, command, bodies, cwd, seconds, **variables):
    with running(command, bodies[0], cwd, **variables) as server:
        figures = []
        for connections in (1, 32):
            rate, p99, failed = drive(server.port, bodies, connections, seconds)
            figures += [f"{rate:,.0f}" + f" ({failed} failed)" * bool(failed), f"{p99:.1f}"]
        return [name, *figures, f"{server.megabytes:.0f}", f"{server.first_answer:.2f}"]


def ours(name, project, rows, seconds):
    shutil.rmtree(project / "traffic", ignore_errors=True)
    encoded = [
        json.dumps(row, default=lambda file: base64.b64encode(file).decode()) for row in rows
    ]
    return measure(name, ["fullcycle", "serve"], [e.encode() for e in encoded], project, seconds)


def bentoml(project, rows, seconds):
    bodies = [json.dumps({"rows": [row]}).encode() for row in rows]
    with tempfile.TemporaryDirectory() as folder:
        peer = run_peer("bentoml_serve.py", "fit", project / "train.csv", "income", cwd=folder)
        shutil.copy(PEERS / "bentoml_serve.py", folder)
        timed("fullcycle", "models", "export", bundle := f"{folder}/export", cwd=project)
        for name, model in {"pandas and LightGBM": "pipeline", "our bundle": bundle}.items():
            for service in ("Plain", "Batched"):
                command = [peer["python"], "-m", "bentoml", "serve", f"bentoml_serve:{service}"]
                yield measure(
                    f"BentoML, {service.lower()}, {name}",
                    [*command, "--host", "127.0.0.1"],
                    *(bodies, folder, seconds),
                    BENTO_MODEL=model,
                    BENTOML_HOME=folder,
                    PYTHONPATH="",
                )


def results(data, projects, parts, seconds):
    if {"table", "bentoml"} & set(parts):
        project = adult_project(data, projects)
        rows = pl.read_csv(project / "test.csv").drop("income").drop_nulls().head(2000).to_dicts()
        if "table" in parts:
            yield ours("Fullcycle", project, rows, seconds)
        if "bentoml" in parts:
            yield from bentoml(project, rows, seconds)
    for kind in (part for part in parts if part in SOURCES):
        source, *options = SOURCES[kind]
        if not (project := projects / kind).exists():
            _train(project, data / source, *options, "--effort", "fast")
        bundle = load(project)
        features = [column.name for column in bundle.schema.features]
        rows = read(str(data / source), schema=bundle.schema)[features].sample(200, seed=0)
        yield ours(f"Fullcycle, {kind} ({bundle.manifest.name})", project, rows.to_dicts(), seconds)


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--parts", nargs="+", default=["table", "bentoml", *SOURCES])
    parser.add_argument("--projects", type=Path, help="keeps trained projects between runs")
    parser.add_argument("--seconds", type=float, default=4)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        kept = (given.projects or Path(scratch)).resolve()
        print_table(HEADER, results(given.data, kept, given.parts, given.seconds))

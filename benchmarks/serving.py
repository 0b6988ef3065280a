"""One row a request to one worker, with validation and logging on, beside BentoML and MLflow."""

import base64
import json
import os
import shutil
import tempfile
from pathlib import Path

import polars as pl

from benchmarks import datasets
from benchmarks.comparison import Comparison
from benchmarks.harness import PEERS, arguments, print_table, run_peer, timed
from benchmarks.load import HOST, drive, running
from fullcycle.data.sources import read
from fullcycle.release.loading import load

SECONDS = 4
RATES = {1: "req/s, 1 connection", 32: "req/s, 32 connections"}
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


def measure(command, payloads, cwd, path="/predict", **variables):
    bodies = [
        json.dumps(each, default=lambda file: base64.b64encode(file).decode()).encode()
        for each in payloads
    ]
    figures = {}
    with running(command, bodies[0], cwd, path, **variables) as server:
        for connections, name in RATES.items():
            figures[name], p99, failed = drive(server.port, bodies, connections, SECONDS, path)
            figures[name.replace("req/s", "p99 ms")] = p99
            if failed:
                print(f"{failed} requests failed, and are not counted: {command}")
        return figures | {"MB": server.megabytes, "Seconds to first answer": server.first_answer}


def ours(project, rows):
    shutil.rmtree(project / "traffic", ignore_errors=True)
    return measure(["fullcycle", "serve"], rows, project)


def bentoml(project, rows, folder):
    """For each model, the better of plain and batched in each figure."""
    peer = run_peer("bentoml_serve.py", project / "train.csv", "income", cwd=folder)
    shutil.copy(PEERS / "bentoml_serve.py", folder)
    timed("fullcycle", "models", "export", bundle := f"{folder}/export", cwd=project)
    serve = [peer["python"], "-m", "bentoml", "serve", "--host", HOST]
    for name, model in {"BentoML 1.4": "pipeline", "BentoML 1.4, on our bundle": bundle}.items():
        variables = {"BENTO_MODEL": model, "BENTOML_HOME": folder, "PYTHONPATH": ""}
        payloads = [{"rows": [row]} for row in rows]
        both = [
            measure([*serve, f"bentoml_serve:{service}"], payloads, folder, **variables)
            for service in ("Plain", "Batched")
        ]
        yield name, {k: (max if k in RATES.values() else min)(e[k] for e in both) for k in both[0]}


def mlflow(project, rows, folder):
    python = Path(
        run_peer("mlflow_serve.py", project / "train.csv", "income", cwd=folder)["python"]
    )
    serve = [python, "-m", "mlflow", "models", "serve", "-m", "model", "--env-manager", "local"]
    payloads = [{"dataframe_records": [row]} for row in rows]
    programs = f"{python.parent}{os.pathsep}{os.environ['PATH']}"
    yield (
        "MLflow 3.19",
        measure([*serve, "--host", HOST], payloads, folder, "/invocations", PATH=programs),
    )


def versus(data):
    with tempfile.TemporaryDirectory() as folder:
        project = adult_project(data, Path(folder))
        rows = pl.read_csv(project / "test.csv").drop("income").drop_nulls().head(2000).to_dicts()
        own = ours(project, rows)
        peers = [*bentoml(project, rows, folder), *mlflow(project, rows, folder)]
    for number, (peer, figures) in enumerate(peers):
        for name in RATES.values() if number else figures:
            is_rate = name in RATES.values()
            yield Comparison("Serve Adult", peer, name, own[name], figures[name], is_rate)


def other_inputs(data, projects):
    for kind, (source, *options) in SOURCES.items():
        _train(project := projects / kind, data / source, *options, "--effort", "fast")
        bundle = load(project)
        features = [column.name for column in bundle.schema.features]
        rows = read(str(data / source), schema=bundle.schema)[features].sample(200, seed=0)
        yield {"Model": f"{kind}: {bundle.manifest.name}"} | ours(project, rows.to_dicts())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        lines = list(other_inputs(arguments(__doc__).parse_args().data, Path(scratch)))
    print_table(list(lines[0]), (line.values() for line in lines))

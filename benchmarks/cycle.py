"""Times the whole cycle on Adult: cold against AutoGluon's fit, and cached against ZenML."""

import tempfile
from statistics import median

from benchmarks import datasets
from benchmarks.comparison import Comparison
from benchmarks.harness import peer_command, run_peer, timed
from benchmarks.projects import table_files, table_project

CACHED_RUNS = 5


def zenml_cached_seconds():
    command = peer_command("zenml_steps.py")
    with tempfile.TemporaryDirectory() as folder:
        timed(*command, folder, cwd=folder)
        return median(timed(*command, folder, cwd=folder)[0] for _ in range(CACHED_RUNS))


def versus(data):
    table = datasets.adult(data)
    with table_files(table) as files:
        with table_project(table, files, "--sensitive", "sex,race") as root:
            cold = timed("dvc", "repro", cwd=root)[0]
            cached = median(timed("dvc", "repro", cwd=root)[0] for _ in range(CACHED_RUNS))
        autogluon = run_peer("autogluon_fit.py", *files, table.target, table.metric)["seconds"]
    yield Comparison("Adult's whole cycle", "AutoGluon 1.6, fit alone", "Seconds", cold, autogluon)
    zenml = zenml_cached_seconds()
    yield Comparison("A run with nothing changed", "ZenML 0.98", "Seconds", cached, zenml)

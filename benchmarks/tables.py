"""Test loss and training time on tables, beside AutoGluon and FLAML."""

import sys
from itertools import product
from statistics import geometric_mean

from benchmarks import datasets
from benchmarks.comparison import Comparison
from benchmarks.harness import print_table, read_report, run_peer, timed
from benchmarks.projects import run_stages, table_files, table_project
from fullcycle.project.settings import SettingsFile

PEER, EFFORTS = "AutoGluon 1.6", ("balanced", "best")
MEASURES = {"loss": "Test loss", "seconds": "Seconds"}
# As for the peers, the clock starts once the package and scikit-learn are imported.
TRAIN = """
import sys, time, fullcycle.cli, fullcycle.stages.train, sklearn.linear_model
sys.argv[1:], start = ["stage", "train"], time.perf_counter()
fullcycle.cli.main()
print(time.perf_counter() - start)
"""


def ours(root, metric, effort):
    settings = SettingsFile(root / "params.yaml")
    settings.set("train.effort", effort)
    (root / "params.yaml").write_text(settings.text())
    run_stages(root, "augment")
    whole, printed = timed(sys.executable, "-c", TRAIN, cwd=root)
    seconds = float(printed.split()[-1])
    run_stages(root, "evaluate")
    loss = read_report(root, "evaluate")["test"][metric]
    return {"loss": loss, "seconds": seconds, "with imports": whole}


def fits(table):
    with table_files(table) as files, table_project(table, files) as root:
        peer = run_peer("autogluon_fit.py", *files, table.target, table.metric)
        run_stages(root, "collect", "validate", "split")
        return {PEER: peer} | {effort: ours(root, table.metric, effort) for effort in EFFORTS}


def versus(data):
    every = {load.__name__: fits(load(data)) for load in datasets.TUNING + datasets.UNSEEN}
    shown = [(PEER, key) for key in MEASURES] + list(product(EFFORTS, [*MEASURES, "with imports"]))
    print_table(
        ["Table", *(f"{tool}: {key}" for tool, key in shown)],
        (
            [name, *(f"{each[tool][key]:.5g}" for tool, key in shown)]
            for name, each in every.items()
        ),
    )
    for effort in EFFORTS:
        for key, measure in MEASURES.items():
            means = (
                geometric_mean(e[tool][key] for e in every.values()) for tool in (effort, PEER)
            )
            yield Comparison(f"Fit {len(every)} tables, effort `{effort}`", PEER, measure, *means)
    with table_files(adult := datasets.adult(data)) as files:
        flaml = run_peer("flaml_fit.py", *files, adult.target)
    for key, measure in MEASURES.items():
        own = every["adult"]["balanced"][key]
        yield Comparison("Fit Adult", "FLAML 2.8", measure, own, flaml[key])

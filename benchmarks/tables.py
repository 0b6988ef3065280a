"""Test loss and training time on tables, beside AutoGluon and FLAML."""

from statistics import geometric_mean

from benchmarks import datasets
from benchmarks.comparison import Comparison
from benchmarks.harness import print_table, read_report, run_peer, timed
from benchmarks.projects import table_files, table_project, time_stage

PEER, EFFORTS = "AutoGluon 1.6", ("balanced", "best")
MEASURES = {"loss": "Test loss", "seconds": "Seconds"}


def ours(table, files, effort):
    with table_project(table, files, "--effort", effort) as root:
        timed("dvc", "repro", "augment", cwd=root)
        seconds = time_stage(root, "train")
        time_stage(root, "evaluate")
        return {"loss": read_report(root, "evaluate")["test"][table.metric], "seconds": seconds}


def fits(table):
    with table_files(table) as files:
        peer = run_peer("autogluon_fit.py", *files, table.target, table.metric)
        return {PEER: peer} | {effort: ours(table, files, effort) for effort in EFFORTS}


def versus(data):
    every = {load.__name__: fits(load(data)) for load in datasets.TUNING + datasets.UNSEEN}
    print_table(
        ["Table", *(f"{tool}: {key}" for tool in (PEER, *EFFORTS) for key in MEASURES)],
        (
            [name, *(f"{fit[key]:.5g}" for fit in each.values() for key in MEASURES)]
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

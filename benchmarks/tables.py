"""Test loss and training time on tables, beside AutoGluon and FLAML."""

from statistics import geometric_mean

from benchmarks import datasets
from benchmarks.comparison import Comparison
from benchmarks.harness import print_table, read_report, run_peer
from benchmarks.projects import run_stages, table_files, table_project, time_stage
from fullcycle.project.settings import SettingsFile

PEER, EFFORTS = "AutoGluon 1.6", ("balanced", "best")
MEASURES = {"loss": "Test loss", "seconds": "Seconds"}


def ours(root, metric, effort):
    settings = SettingsFile(root / "params.yaml")
    settings.set("train.effort", effort)
    (root / "params.yaml").write_text(settings.text())
    run_stages(root, "augment")
    seconds = time_stage(root, "train")
    run_stages(root, "evaluate")
    return {"loss": read_report(root, "evaluate")["test"][metric], "seconds": seconds}


def fits(table):
    with table_files(table) as files, table_project(table, files) as root:
        peer = run_peer("autogluon_fit.py", *files, table.target, table.metric)
        run_stages(root, "collect", "validate", "split")
        return {PEER: peer} | {effort: ours(root, table.metric, effort) for effort in EFFORTS}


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

"""Times the whole cycle on Adult: cold against AutoGluon's fit, and cached against ZenML."""

import tempfile
from statistics import median

from benchmarks import datasets
from benchmarks.harness import arguments, peer_command, print_table, run_peer, timed
from benchmarks.projects import table_files, table_project

CACHED_RUNS = 5


def zenml_cached_seconds():
    command = peer_command("zenml_steps.py")
    with tempfile.TemporaryDirectory() as folder:
        timed(*command, folder, cwd=folder)
        return median(timed(*command, folder, cwd=folder)[0] for _ in range(CACHED_RUNS))


def main():
    table = datasets.adult(arguments(__doc__).parse_args().data)
    with table_files(table) as files:
        with table_project(table, files, "--sensitive", "sex,race") as root:
            cold = timed("dvc", "repro", cwd=root)[0]
            cached = median(timed("dvc", "repro", cwd=root)[0] for _ in range(CACHED_RUNS))
        autogluon = run_peer("autogluon_fit.py", *files, table.target, table.metric)["seconds"]
    pairs = [
        ("Cold `dvc repro`", cold, "AutoGluon's fit", autogluon),
        ("Nothing changed", cached, "ZenML, nine cached steps", zenml_cached_seconds()),
    ]
    print_table(
        ["Run", "Fullcycle", "Peer", "Peer's time", "Ratio"],
        [(run, f"{a:.2f} s", peer, f"{b:.2f} s", f"{b / a:.1f}") for run, a, peer, b in pairs],
    )


if __name__ == "__main__":
    main()

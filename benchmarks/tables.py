"""Test loss and training time on tables, as ratios to AutoGluon's."""

from statistics import geometric_mean

from benchmarks import datasets
from benchmarks.harness import arguments, print_table, read_report, run_peer, timed
from benchmarks.projects import table_files, table_project, time_stage

EFFORTS = ("balanced", "best")


def ours(table, files, effort):
    with table_project(table, files, "--effort", effort) as root:
        timed("dvc", "repro", "augment", cwd=root)
        seconds = time_stage(root, "train")
        time_stage(root, "evaluate")
        return {"loss": read_report(root, "evaluate")["test"][table.metric], "seconds": seconds}


def compare(table):
    with table_files(table) as files:
        peer = run_peer("autogluon_fit.py", *files, table.target, table.metric)
        results = [ours(table, files, effort) for effort in EFFORTS]
    return peer, [each[key] / peer[key] for each in results for key in ("loss", "seconds")]


def rows(loaders, data):
    every = []
    for load in loaders:
        peer, ratios = compare(load(data))
        every.append(ratios)
        name = load.__name__ + " (unseen)" * (load in datasets.UNSEEN)
        yield name, f"{peer['loss']:.5g}", f"{peer['seconds']:.0f} s", *(f"{r:.3f}" for r in ratios)
    means = (geometric_mean(column) for column in zip(*every, strict=True))
    yield "geometric mean", "", "", *(f"{mean:.3f}" for mean in means)


def main():
    loaders = {load.__name__: load for load in datasets.TUNING + datasets.UNSEEN}
    parser = arguments(__doc__)
    parser.add_argument("--only", nargs="+", choices=loaders, default=loaders)
    given = parser.parse_args()
    header = [f"{effort}: {what}" for effort in EFFORTS for what in ("loss", "time")]
    chosen = [loaders[name] for name in given.only]
    print_table(["Table", "AutoGluon's loss", "Its time", *header], rows(chosen, given.data))


if __name__ == "__main__":
    main()

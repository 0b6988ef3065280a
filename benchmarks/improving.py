"""How much of the gap to effort `best` the search of `improve` closes, beside random search.

Trials run the real stages in this process, which spares each one DVC's and Prefect's start.
"""

import shutil
from dataclasses import replace

import numpy as np

from benchmarks import datasets
from benchmarks.harness import arguments, print_table, read_report
from benchmarks.projects import run_stages, table_files, table_project
from fullcycle.improvement.loop import search
from fullcycle.improvement.results import read_result
from fullcycle.project.settings import SettingsFile
from fullcycle.reports.improve import ImproveReport, Remedy
from fullcycle.workspace import Workspace

TABLES = [datasets.adult, datasets.california, datasets.electricity, datasets.digits]
STARTS = {
    "underfit": {"train.models": ["linear"]},
    "overfit": {
        "train.models": ["forest"],
        "train.forest.trees": 1,
        "train.forest.min_leaf_rows": 1,
    },
}
# What the remedies for a table can change, each with the values that they can give it.
SPACE = {
    "train.models": [[], ["linear"], ["forest"], ["linear", "boosting"], ["forest", "boosting"]],
    "train.effort": ["best"],
    "train.linear.buckets": [8, 16, 32],
    "train.linear.degree": [2],
    "train.linear.strength": [0.1, 10, 100],
    "train.boosting.leaves": [4, 16, 128],
    "train.boosting.min_leaf_rows": [1, 20, 80],
    "train.forest.trees": [25, 100],
    "train.forest.min_leaf_rows": [5, 20],
    "augment.recipes": [["interpolate"], ["without_suspects"]],
}


class Bench:
    """Implements `improvement.loop.Laboratory`, with a copy of the project for each trial."""

    def __init__(self, root, start):
        self.root, self.start, self.folders = root, start, {}

    def run(self, settings):
        changes = self.start | settings
        name = repr(sorted(changes.items()))
        if name not in self.folders:
            folder = self.root.with_name(f"trial-{len(list(self.root.parent.iterdir()))}")
            file = SettingsFile(shutil.copytree(self.root, folder) / "params.yaml")
            for key, value in changes.items():
                file.set(key, value)
            (folder / "params.yaml").write_text(file.text())
            run_stages(folder, "augment", "train", "analyze")
            self.folders[name] = folder
        return name

    def result(self, name):
        return read_result(Workspace(self.folders[name]))

    def test_loss(self, name, metric):
        run_stages(self.folders[name], "evaluate")
        return read_report(self.folders[name], "evaluate")["test"][metric]

    def searched(self, *choose):
        report = ImproveReport(inputs="", start=self.run({}), metric="")
        list(search(self, report, *choose))
        return report


def at_random(seed):
    rng, keys = np.random.default_rng(seed), list(SPACE)

    def choose(*_):
        while True:
            drawn = rng.choice(keys, 2, replace=False).tolist()
            settings = {key: SPACE[key][rng.integers(len(SPACE[key]))] for key in drawn}
            yield Remedy(finding="random", settings=settings)

    return choose


def closed_gaps(load, data, rows):
    table = load(data)
    table = replace(table, train=table.train.sample(frac=1, random_state=0).head(rows))
    with table_files(table) as files, table_project(table, files) as root:
        run_stages(root, "collect", "validate", "split")
        bench = Bench(root, {"train.effort": "best"})
        goal = bench.test_loss(bench.run({}), table.metric)
        for name, bench.start in STARTS.items():
            ours = bench.searched()
            blind = bench.searched(at_random(list(f"{load.__name__} {name}".encode())))
            start, *ends = (
                bench.test_loss(each, table.metric) for each in (ours.start, ours.best, blind.best)
            )
            shares = [f"{(start - end) / (start - goal):.0%}" for end in ends]
            last = max((n for n, t in enumerate(ours.trials, 1) if t.kept), default=0)
            yield load.__name__, name, f"{start:.5g}", f"{goal:.5g}", shares[0], last, shares[1]


def claims_a_gain(load, data, seed):
    table = load(data)
    train = table.train.sample(600, random_state=seed)
    train[table.target] = np.random.default_rng(seed).permutation(train[table.target])
    table = replace(table, train=train, test=table.test.head(100))
    with table_files(table) as files, table_project(table, files) as root:
        run_stages(root, "collect", "validate", "split")
        return bool(Bench(root, list(STARTS.values())[seed % 2]).searched().winners)


def main():
    parser = arguments(__doc__)
    parser.add_argument("--rows", type=int, default=5000, help="the most non-test rows")
    parser.add_argument("--tables", type=int, default=len(TABLES))
    parser.add_argument("--shuffles", type=int, default=60)
    given = parser.parse_args()
    header = ["Table", "Start", "Its test loss", "At `best`", "Gap closed", "By trial", "Random"]
    tables = (closed_gaps(load, given.data, given.rows) for load in TABLES[: given.tables])
    print_table(header, (row for rows in tables for row in rows))
    runs = range(given.shuffles)
    claims = sum(claims_a_gain(TABLES[seed // 2 % 3], given.data, seed) for seed in runs)
    print(f"With shuffled labels, {claims} of {given.shuffles} runs claimed a gain.")


if __name__ == "__main__":
    main()

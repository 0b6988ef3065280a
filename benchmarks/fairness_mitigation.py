"""Mitigation on Adult by sex, beside Fairlearn's ThresholdOptimizer, over the same random splits.

Every method starts from the same trained model and learns from the same held-out scores.
"""

import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

from benchmarks import datasets
from benchmarks.comparison import Comparison
from benchmarks.harness import arguments, print_table, run_peer
from fullcycle import audit_fairness
from fullcycle.params.fairness import Fairness
from fullcycle.params.train import Train
from fullcycle.schema.columns import ROW, UNIT, Column, Schema
from fullcycle.tasks import Binary
from fullcycle.training.mitigation.correction import Corrector
from fullcycle.training.outcome import train
from fullcycle.training.setup import Setup

TASK = Binary(targets=["income"], classes=["<=50K", ">50K"])
AIMS, SPLITS = (0.05, 0.02, 0.015, 0.01), 20
PEER, PLAIN = "Fairlearn ThresholdOptimizer", "none"


def adult(data):
    table = datasets.adult(data)
    rows = pl.from_pandas(pd.concat([table.train, table.test])).cast({pl.Int64: pl.Float64})
    roles = {"income": "target", "sex": "sensitive"}
    columns = [
        Column(
            name=c.name,
            kind="number" if c.dtype.is_numeric() else "category",
            left_out=roles.get(c.name),
        )
        for c in rows
    ]
    rows = rows.with_row_index(ROW).with_row_index(UNIT)
    return rows, Schema(columns=columns, task=TASK, sensitive=["sex"])


def decide(learnt, test, schema, effort, for_peer):
    """Each method's decisions on the test rows."""
    cut = learnt.height * 3 // 4
    setup = Setup.prepare(
        learnt[:cut], learnt[cut:], schema, Train(effort=effort, models=["boosting"])
    )
    outcome = train(setup)
    bundle, held = outcome.bundle, outcome.held_out
    scores, seen = {PLAIN: bundle.scores(test)}, learnt[held.positions]
    for method in ("thresholds", "constrained"):
        corrector = Corrector(bundle.manifest, learnt, held, Fairness(method=method))
        for aim in AIMS:
            corrected = corrector.build_into(bundle, corrector.shifts(aim))
            scores[f"{method}, gap {aim}"] = corrected.scores(test)
    np.savez(
        for_peer,
        held_scores=held.scores,
        held_labels=TASK.encode(seen)[:, 0].astype(int),
        held_groups=seen["sex"].to_numpy().astype(str),
        scores=scores[PLAIN],
        groups=test["sex"].to_numpy().astype(str),
    )
    return {name: TASK.decide(each)[:, 0] for name, each in scores.items()}


def measure(test, said):
    truth = TASK.encode(test)[:, 0]
    gaps = audit_fairness(truth, said, test["sex"]).attributes[0].gaps
    return max(gap.size.value for gap in gaps), np.mean(truth == said)


def outcomes(data, effort, splits=SPLITS):
    """For each method, its gap and accuracy on each split."""
    (rows, schema), results, tests = adult(data), defaultdict(list), []
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder) / f"{seed}.npz" for seed in range(splits)]
        for seed, file in enumerate(files):
            shuffled = rows.sample(fraction=1, shuffle=True, seed=seed)
            tests.append(test := shuffled[: rows.height // 3])
            for name, said in decide(shuffled[test.height :], test, schema, effort, file).items():
                results[name].append(measure(test, said))
        results[PEER] = list(
            map(measure, tests, run_peer("fairlearn_thresholds.py", *files), strict=True)
        )
    return results


def versus(data):
    results = outcomes(data, Train().effort)
    gaps, accuracies = np.mean([results["thresholds, gap 0.015"], results[PEER]], axis=1).T
    yield Comparison("Equalized odds on Adult by sex", PEER, "Gap", *gaps)
    yield Comparison("Equalized odds on Adult by sex", PEER, "Accuracy", *accuracies, True)


def main():
    parser = arguments(__doc__)
    parser.add_argument("--splits", type=int, default=SPLITS)
    parser.add_argument("--effort", default=Train().effort, help="as in `fullcycle init`")
    given = parser.parse_args()
    results = outcomes(given.data, given.effort, given.splits)

    def cells(values):
        errors = values.std(axis=0, ddof=1) / np.sqrt(len(values))
        return [
            f"{mean:.4f} ± {error:.4f}" for mean, error in zip(values.mean(0), errors, strict=True)
        ]

    print_table(
        ["Method", "Gap", "Accuracy", "Gap minus Fairlearn's", "Accuracy minus Fairlearn's"],
        [
            [n, *cells(np.array(r)), *cells(np.subtract(r, results[PEER]))]
            for n, r in results.items()
        ],
    )


if __name__ == "__main__":
    main()

"""Estimates performance without labels under covariate shift, beside NannyML's CBPE.

A third of each table trains a model, a third is the reference, and windows are drawn from the
rest, each favouring high or low values of one column. Both tools get the same scores.
"""

import tempfile
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
import polars as pl

from benchmarks import datasets, harness
from fullcycle.monitoring.drift.reference import Reference
from fullcycle.monitoring.estimation import Estimator
from fullcycle.monitoring.features import output_columns
from fullcycle.tasks import Binary

TASK, METRICS = Binary(targets=["y"], classes=["0", "1"]), ["accuracy", "f1", "roc_auc"]
WINDOWS, ROWS, RANDOM = 30, 2000, np.random.default_rng(0)


def scored_parts(table):
    rows = pd.concat([table.train, table.test]).sample(frac=1, random_state=0, ignore_index=True)
    labels = rows.pop(table.target)
    truth = (labels == labels.value_counts().index[-1]).astype(int)
    coded = rows.astype(dict.fromkeys(rows.select_dtypes(exclude="number"), "category"))
    third = len(rows) // 3
    model = lightgbm.LGBMClassifier(num_leaves=12, verbose=-1, n_jobs=1)
    score = model.fit(coded[:third], truth[:third]).predict_proba(coded)[:, 1]
    rows = rows.assign(truth=truth, score=score, decided=(score >= 0.5).astype(int))
    return rows[third : 2 * third], rows[2 * third :]


def shifted(pool):
    for window in range(WINDOWS):
        column = pool[RANDOM.choice(pool.columns[:-3])]
        rank = column.rank(pct=True, na_option="top").to_numpy()
        weight = np.exp(RANDOM.choice([-4, 4]) * rank)
        chosen = RANDOM.choice(len(pool), ROWS, replace=False, p=weight / weight.sum())
        yield pool.iloc[chosen].assign(window=window)


def arrays(rows):
    truth, scores = rows[["truth"]].to_numpy(float), rows[["score"]].to_numpy()
    inputs = pl.from_pandas(
        rows.drop(columns=["truth", "score", "decided", "window"], errors="ignore")
    )
    return truth, scores, output_columns(TASK, scores) | inputs.to_dict()


def own_estimates(reference, windows, metric):
    truth, scores, columns = arrays(reference)
    learnt = Reference.fit(columns)
    sizes = {name: len(each.bins.counts) for name, each in learnt.columns.items()}
    estimator = Estimator.fit(TASK, metric, truth, scores, learnt.codes(columns), sizes)
    for truth, scores, columns in map(arrays, windows):
        found = estimator.estimate(TASK, metric, scores, learnt.codes(columns))
        yield TASK.score(metric, truth, scores), found.value, found.low, found.high


def compare(data, folder):
    tables = [datasets.adult, datasets.bank, datasets.electricity]
    parts = {each.__name__: scored_parts(each(data)) for each in tables}
    parts = {name: (reference, list(shifted(pool))) for name, (reference, pool) in parts.items()}
    paths, kept = (folder / "reference", folder / "current"), ["truth", "score", "decided"]
    pd.concat(r[kept].assign(data=n) for n, (r, _) in parts.items()).to_parquet(paths[0])
    current = (w[[*kept, "window"]].assign(data=n) for n, (_, ws) in parts.items() for w in ws)
    pd.concat(current).to_parquet(paths[1])
    peer = harness.run_peer("nannyml_monitor.py", "estimate", *paths)
    for name, (reference, windows) in parts.items():
        for metric in METRICS:
            real, own, low, high = np.array(list(own_estimates(reference, windows, metric))).T
            unchanged = TASK.score(metric, *arrays(reference)[:2])
            errors = [np.abs(each - real).mean() for each in (own, peer[name][metric], unchanged)]
            covered = np.mean((low <= real) & (real <= high))
            yield name, metric, *(f"{error:.4f}" for error in errors), f"{covered:.0%}"


if __name__ == "__main__":
    given = harness.arguments(__doc__).parse_args()
    header = ["Data", "Metric", "Fullcycle", "CBPE", "Assuming no change", "Interval covers"]
    with tempfile.TemporaryDirectory() as scratch:
        harness.print_table(header, compare(given.data, Path(scratch)))

"""Trains on a frame in memory, with no project."""

import polars as pl

from fullcycle.params.train import Train
from fullcycle.schema.columns import ROW, UNIT, Column, Schema
from fullcycle.tasks import Binary, Multiclass, Multilabel, Regression
from fullcycle.training.outcome import train
from fullcycle.training.setup import Setup

KINDS = {pl.Float64: "number", pl.String: "category", pl.Binary: "image"}


def schema_of(rows, time=None, **kinds):
    if rows["y"].dtype == pl.Float64:
        task = Regression(targets=["y"])
    else:
        classes = sorted({label for row in rows["y"] for label in row.split("|")})
        several = Multilabel if rows["y"].str.contains("|", literal=True).any() else Multiclass
        task = (Binary if len(classes) == 2 else several)(targets=["y"], classes=classes)
    features = [
        Column(name=name, kind=kinds.get(name) or KINDS[dtype])
        for name, dtype in rows.drop("y").schema.items()
    ]
    return Schema(columns=features, task=task, time=time)


def set_up(rows, settings=None, schema=None, **options):
    numbered = rows.with_row_index(ROW).with_columns(pl.col(ROW).alias(UNIT))
    cut = rows.height * 3 // 4
    chosen = Train(**settings or {})
    return Setup.prepare(
        numbered[:cut], numbered[cut:], schema or schema_of(rows), chosen, **options
    )


def fit(rows, settings=None, schema=None, **options):
    return train(set_up(rows, settings, schema, **options))


def score(outcome, rows, metric):
    bundle = outcome.bundle
    return bundle.task.score(metric, bundle.task.encode(rows), bundle.scores(rows))

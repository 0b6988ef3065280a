"""Takes late labels, from a request or a file."""

from dataclasses import dataclass, field

import polars as pl

from fullcycle.errors import FullcycleError, listing, suggestion
from fullcycle.monitoring.log import PredictionLog
from fullcycle.monitoring.log.labels import add_labels
from fullcycle.params.serve import Serve
from fullcycle.schema.columns import Schema
from fullcycle.schema.conform import conform, conform_labels, labels_in
from fullcycle.schema.frames import find_column
from fullcycle.serving.model import logged_as
from fullcycle.tasks import Multilabel, Task
from fullcycle.tasks.classes import Classifier

ID, LABEL = "prediction_id", "label"
_MOST_LISTED = 100


@dataclass
class Feedback:
    accepted: int = 0
    unknown: int = 0
    """Labels whose id or key matches no prediction in the log."""
    unlabelled: int = 0
    """Rows whose label is empty. They change nothing."""
    unknown_ids: list[str | None] = field(default_factory=list)
    """The first of the unknown ones."""


def take_feedback(
    rows: pl.DataFrame, log: PredictionLog, schema: Schema, settings: Serve, new_classes: bool
) -> Feedback:
    """Every label is checked before any is stored."""
    ids, keys = find_column(rows, ID), _keys(rows, schema, settings)
    if ids is None and keys is None:
        wanted = f"{ID!r} or {settings.key!r}" if settings.key else repr(ID)
        raise FullcycleError(
            f"The labels need the column {wanted}. They have {listing(rows.columns)}."
        )
    labels = _labels(rows, schema)
    if not new_classes:
        _refuse_new_classes(labels, schema.task)
    nothing = pl.Series([None] * rows.height, dtype=pl.String)
    ids = (nothing if ids is None else ids.cast(pl.String)).replace("", None)
    keys = nothing if keys is None else keys
    known = labels.is_not_null()
    by_key = ids.is_null() & keys.is_not_null()
    receipts = [
        add_labels(log, ids.filter(known & ~by_key), labels.filter(known & ~by_key)),
        add_labels(log, keys.filter(known & by_key), labels.filter(known & by_key), by_key=True),
    ]
    unknown: list[str | None] = [each for receipt in receipts for each in receipt.unknown]
    accepted = sum(receipt.accepted for receipt in receipts)
    return Feedback(accepted, len(unknown), labels.null_count(), unknown[:_MOST_LISTED])


def _keys(rows: pl.DataFrame, schema: Schema, settings: Serve) -> pl.Series | None:
    if not settings.key or find_column(rows, settings.key) is None:
        return None
    return conform(rows, schema, [logged_as(schema, settings, settings.key)]).to_series()


def _labels(rows: pl.DataFrame, schema: Schema) -> pl.Series:
    labels = find_column(rows, LABEL)
    if labels is not None and find_column(rows, schema.task.targets[0]) is None:
        return conform_labels(labels, schema)
    return labels_in(rows, schema)


def _refuse_new_classes(labels: pl.Series, task: Task) -> None:
    """A slip of the keyboard would otherwise become a class at the next retraining."""
    if not isinstance(task, Classifier):
        return
    for label in labels.drop_nulls().unique(maintain_order=True):
        names = label.split(task.SEPARATOR) if isinstance(task, Multilabel) else [label]
        for name in set(names) - {*task.classes, ""}:
            row = (labels == label).arg_true()[0] + 1
            raise FullcycleError(
                f"Row {row}, column {labels.name!r}: the model has no class "
                f"{name[:60]!r}. {suggestion(name[:60], task.classes)} If the class is new, "
                "pass --new-classes, or ?new_classes=true in a request."
            )

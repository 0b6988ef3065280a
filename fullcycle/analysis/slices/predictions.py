"""How wrong each row is, from columns as people save them."""

import polars as pl

from fullcycle.data.types import infer_kind, read_column
from fullcycle.errors import FullcycleError, listing
from fullcycle.schema import cells
from fullcycle.schema.labels import LabelReader
from fullcycle.schema.parse import map_distinct

# Whole numbers with no more values than this are classes.
MOST_CLASSES = 20


def row_errors(given: pl.Series, predicted: pl.Series | None = None) -> tuple[pl.Series, str]:
    """Each row's error, null where it is unknown, and what their mean is called.

    `given` holds the labels or, without `predicted`, the errors themselves.
    """
    if predicted is None:
        answers = _classes(given).replace_strict(
            cells.BOOLEANS, default=None, return_dtype=pl.Boolean
        )
        if answers.null_count() == _classes(given).null_count():
            return answers.cast(pl.Float64), "error rate"
        return _numbers(given), "mean error"
    if infer_kind(given) == infer_kind(predicted) == "number":
        labels, answers = _numbers(given), _numbers(predicted)
        both = pl.concat([labels, answers]).drop_nulls()
        if (both % 1 != 0).any() or both.n_unique() > MOST_CLASSES:
            return (labels - answers).abs(), "mean absolute error"
    labels = _classes(given)
    answers = _classes(predicted, labels.drop_nulls().unique().to_list())
    labels, answers = (map_distinct(each, _in_order, pl.String()) for each in (labels, answers))
    known = answers.drop_nulls().is_in(labels.drop_nulls().implode())
    if known.sum() <= len(known) / 2:
        raise FullcycleError(
            f"{given.name!r} holds {listing(labels.unique().drop_nulls().sort(), 3)}, but "
            f"{predicted.name!r} holds {listing(answers.unique().drop_nulls().sort(), 3)}. "
            "Give predictions in the labels' own terms, or each row's loss with --error."
        )
    return (labels != answers).cast(pl.Float64), "error rate"


def _in_order(labels: str) -> str:
    return "|".join(sorted(labels.split("|")))


def _classes(given: pl.Series, known: list[str] | None = None) -> pl.Series:
    return LabelReader({}, [], known or []).read(given).str.to_lowercase()


def _numbers(given: pl.Series) -> pl.Series:
    return read_column(given, "number")[1].whole(given)

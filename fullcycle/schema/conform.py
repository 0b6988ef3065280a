"""Gives new rows the types that were decided in training."""

from collections.abc import Sequence

import polars as pl

from fullcycle.errors import FullcycleError, listing
from fullcycle.schema.columns import Column, Schema, name_key
from fullcycle.schema.labels import LabelReader, join_labels
from fullcycle.schema.parse import DTYPES, parse
from fullcycle.schema.settled import is_settled, remember
from fullcycle.tasks.classes import Classifier

__all__ = ["DTYPES", "conform", "conform_labels", "labels_in", "match_key"]


def conform(
    rows: pl.DataFrame, schema: Schema, columns: Sequence[Column], first_row: int = 1
) -> pl.DataFrame:
    """The named columns of `rows`, typed as in the snapshot. Messages count from `first_row`."""
    names = [column.name for column in columns]
    if is_settled(rows, schema, columns):
        return rows if rows.columns == names else rows[names]
    pairs = zip(_find(rows, names), columns, strict=True)
    return pl.DataFrame([_typed(values, column, schema, first_row) for values, column in pairs])


def conform_labels(labels: pl.Series, schema: Schema) -> pl.Series:
    """Labels as the snapshot has them. A missing one is null; a new class keeps its spelling."""
    task = schema.task
    labels = labels.alias(task.targets[0])
    if not isinstance(task, Classifier):
        target = next(column for column in schema.columns if column.name == labels.name)
        return _typed(labels, target, schema, first_row=1)
    reader = LabelReader(schema.labels, schema.missing, task.classes, schema.label_separator)
    return reader.read(labels)


def labels_in(rows: pl.DataFrame, schema: Schema) -> pl.Series:
    """The conformed labels of rows that have the target, or the columns it was joined from."""
    if schema.label_columns and schema.task.targets[0] not in rows.columns:
        flags = pl.DataFrame(_find(rows, schema.label_columns))
        return conform_labels(join_labels(flags, schema.missing), schema)
    return conform_labels(_find(rows, schema.task.targets)[0], schema)


def match_key(categories: pl.Expr) -> pl.Expr:
    """What two spellings of one conformed category share."""
    return categories.str.to_lowercase()


def _find(rows: pl.DataFrame, names: Sequence[str]) -> list[pl.Series]:
    present = dict(zip(rows.columns, rows.get_columns(), strict=True))
    if absent := [name for name in names if name not in present]:
        spare = {name_key(name): present[name] for name in present.keys() - set(names)}
        if lacking := [name for name in absent if name_key(name) not in spare]:
            raise FullcycleError(
                f"The rows lack the column{'s' * (len(lacking) > 1)} {listing(lacking)}. "
                f"They have {listing(rows.columns) or 'none'}. "
                "A value may be empty, but its column must be there."
            )
        present |= {name: spare[name_key(name)].alias(name) for name in absent}
    return [present[name] for name in names]


def _typed(given: pl.Series, column: Column, schema: Schema, first_row: int) -> pl.Series:
    if given.dtype.is_nested():
        for row in given.is_not_null().arg_true().head(1):
            raise FullcycleError(
                f"Row {row + first_row}, column {column.name!r}: "
                "this holds a list or an object. Give one value."
            )
    values = parse(given, column, schema.missing).whole(given, first_row)
    remember(given, values, column, schema)
    return values

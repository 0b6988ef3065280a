"""Applies a slice's conditions to rows."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from fullcycle.reports.slices import Condition

# Only the start of a longer text is searched for words.
LONGEST_TEXT = 5_000


def matches(conditions: Sequence[Condition], rows: pl.DataFrame) -> np.ndarray:
    """Whether each row meets every condition. A project's rows go through a `Describer` first."""
    inside = np.ones(rows.height, dtype=bool)
    for condition in conditions:
        inside &= _meets(condition, rows.get_column(condition.column)).fill_null(False).to_numpy()
    return inside


def comparable(column: pl.Series) -> pl.Series:
    """The column as conditions see it: floats or text, with null for whatever is missing."""
    column = column.alias("value")  # Polars takes some names for patterns
    if column.dtype.is_numeric():
        return column.cast(pl.Float64).fill_nan(None)
    return column.dt.to_string("%F") if is_date(column) else column.cast(pl.String)


def is_date(column: pl.Series) -> bool:
    return column.dtype in (pl.Date, pl.Datetime)


def words(texts: pl.Series) -> pl.Series:
    return texts.str.head(LONGEST_TEXT).str.to_lowercase().str.extract_all(r"\w+(?:'\w+)?|[?!]")


def _meets(condition: Condition, column: pl.Series) -> pl.Series:
    values = comparable(column)
    if condition.test == "missing":
        return values.is_null()
    if condition.test == "contains":
        return words(values).list.contains(condition.value)
    if condition.test == "equals":
        value = condition.value or ""
        return values == (float(value) if values.dtype.is_numeric() else value)
    inside = values.is_not_null()
    if condition.above is not None:
        inside &= values > condition.above
    if condition.up_to is not None:
        inside &= values <= condition.up_to
    return inside

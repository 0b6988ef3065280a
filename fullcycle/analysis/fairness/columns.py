"""Takes columns as lists, NumPy arrays, pandas or Polars."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from fullcycle.errors import FullcycleError
from fullcycle.schema.parse import as_text


def as_column(values: Any, name: str) -> pl.Series:
    """One column that has a value in every row."""
    column = _series(values, name)
    if not len(column):
        raise FullcycleError(f"There are no {name}. Give at least one row.")
    absent = column.is_null() | (~column.is_finite() if column.dtype.is_float() else False)
    if absent.any():
        raise FullcycleError(
            f"{name}: row {absent.arg_true()[0] + 1:,} has no value ({absent.sum():,} in all). "
            "Leave such rows out."
        )
    return column


def as_groups(groups: Any) -> pl.DataFrame:
    if isinstance(groups, Mapping):
        columns = dict(groups)
    elif hasattr(groups, "columns"):
        columns = {name: groups[name] for name in groups.columns}
    elif isinstance(groups, np.ndarray) and groups.ndim == 2:
        columns = {f"group_{position}": column for position, column in enumerate(groups.T)}
    else:
        columns = {getattr(groups, "name", None) or "group": groups}
    series = [_series(values, str(name)) for name, values in columns.items()]
    if len({len(column) for column in series}) != 1:
        raise FullcycleError("groups: give one sensitive column or more, all of the same length.")
    return pl.DataFrame(series)


def _series(values: Any, name: str) -> pl.Series:
    if hasattr(values, "isna") and values.ndim == 1:
        # pandas has several kinds of missing value, and lets one column mix types.
        plain = isinstance(values.dtype, np.dtype) and values.dtype != object
        values = values.to_numpy() if plain else values.astype(object).to_numpy(na_value=None)
    if not isinstance(values, pl.Series):
        array = np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)
        if array.ndim == 0 or array.size != len(array):
            raise FullcycleError(f"{name}: expected one column, but got the shape {array.shape}.")
        array = array.ravel()
        if array.dtype == object:
            values = pl.Series([None if each != each else each for each in array], strict=False)
        else:
            values = pl.Series(array)
    if values.dtype == pl.Object:
        values = as_text(values)  # such as the intervals of pandas.cut
    if values.dtype.is_nested():
        raise FullcycleError(f"{name}: expected numbers or text, but got {values.dtype}.")
    return values.alias(name)

"""The slice search on anyone's predictions, with no project."""

from typing import Any

import numpy as np
import polars as pl

from fullcycle.analysis.slices.confirmation import weak_slices
from fullcycle.errors import FullcycleError
from fullcycle.reports.slices import Slice
from fullcycle.schema.frames import as_polars


def find_slices(
    features: Any, errors: Any, max_slices: int = 5, groups: Any = None, seed: int = 0
) -> list[Slice]:
    """Find rules of up to three conditions under which errors are more common or larger.

    `features` is a pandas or Polars frame of numbers, categories, dates and text. `errors` says
    how wrong each row's prediction was: true or false, or a loss. Give `groups` when rows come in
    groups that are alike, such as the visits of one patient.
    """
    rows = as_polars(features)
    if max_slices < 1:
        raise FullcycleError(f"max_slices is {max_slices}. Ask for at least 1.")
    units = None
    if groups is not None:
        names = pl.Series(_one_for_each(rows, groups, "groups").astype(str))
        units = names.rank("dense").to_numpy()
    return weak_slices(rows, _sizes(rows, errors), max_slices, units, seed=seed)


def _sizes(rows: pl.DataFrame, errors: Any) -> np.ndarray:
    try:
        sizes = _one_for_each(rows, errors, "errors").astype(np.float64)
    except TypeError, ValueError:
        raise FullcycleError(
            "errors must be true or false, or numbers, with none missing. "
            "Pass `labels != predictions`, or a loss for each row."
        ) from None
    for position in np.flatnonzero(~np.isfinite(sizes) | (sizes < 0))[:1]:
        raise FullcycleError(
            f"errors is {sizes[position]} in row {position + 1}. Each must be zero or more: "
            "leave out rows with no label, and pass the size of a residual without its sign."
        )
    return sizes


def _one_for_each(rows: pl.DataFrame, given: Any, name: str) -> np.ndarray:
    values = np.asarray(given)
    if values.shape not in ((rows.height,), (rows.height, 1)):
        raise FullcycleError(
            f"{name} has the shape {values.shape}, and features has {rows.height:,} rows. "
            "Give one value for each row."
        )
    return values.ravel()

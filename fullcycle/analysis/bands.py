"""Names the group that each value of a column falls in."""

from itertools import pairwise

import numpy as np
import polars as pl

MISSING = "(missing)"


def bands(column: pl.Series, count: int = 4) -> pl.Series:
    """Categories stay as they are. Numbers with many values are cut into bands of equal size."""
    if not column.dtype.is_numeric():
        return column.cast(pl.String).fill_null(MISSING)
    values = column.cast(pl.Float64).to_numpy()
    seen = values[~np.isnan(values)]
    lows = np.unique(seen)
    names = [f"{value:g}" for value in lows[: count + 1]]
    if len(lows) > count + 1:
        lows = np.unique(np.quantile(seen, np.arange(count) / count, method="lower"))
        names = [f"{low:g} to under {high:g}" for low, high in pairwise(lows)]
        names.append(f"{lows[-1]:g} or more")
    band = np.where(np.isnan(values), len(names), np.searchsorted(lows, values, "right") - 1)
    return pl.Series(column.name, [*names, MISSING]).gather(band)

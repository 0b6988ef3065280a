"""Finds the values of single columns on which a model does worst."""

import numpy as np
import polars as pl

from fullcycle.analysis.bands import bands
from fullcycle.reports.analyze import Slice
from fullcycle.stats.intervals import p_above_zero
from fullcycle.stats.measure import mean, ratio
from fullcycle.stats.multiple import holm

LEAST_ROWS = 30


def find_slices(features: pl.DataFrame, errors: np.ndarray) -> list[Slice]:
    overall, found, p_values = mean(errors), [], []
    for column in features:
        banded = bands(column)
        for band, rows in banded.value_counts().sort(column.name).iter_rows():
            if rows < LEAST_ROWS:
                continue
            inside = (banded == band).to_numpy()
            error = ratio(errors * inside, inside)
            p_values.append(p_above_zero(error - overall))
            found.append(
                Slice(
                    columns=[column.name],
                    rule=f"{column.name} is {band}",
                    rows=rows,
                    error=error.value,
                    excess_errors=rows * (error.value - overall.value),
                )
            )
    real = [each for each, p in zip(found, holm(np.array(p_values)), strict=True) if p < 0.05]
    return sorted(real, key=lambda each: -each.excess_errors)

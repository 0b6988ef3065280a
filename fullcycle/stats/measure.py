"""A statistic together with each row's influence on it.

To first order, a statistic's sampling error is the mean of its rows' influences. So one
array gives the interval of any metric, and a difference of two arrays gives a paired test,
in linear time and with no resampling.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

FEWEST_UNITS = 10


@dataclass(frozen=True)
class Measure:
    value: float
    influence: np.ndarray

    def __sub__(self, other: Measure) -> Measure:
        return Measure(self.value - other.value, self.influence - other.influence)

    def __mul__(self, factor: float) -> Measure:
        return Measure(self.value * factor, self.influence * factor)

    def standard_error(self, units: np.ndarray | None = None) -> tuple[float, int]:
        """The standard error and its degrees of freedom. Rows of one unit may be alike."""
        totals = self.influence
        # A single unit cannot show how units vary, so then its rows are all there is to go by.
        if units is not None and (units != units[:1]).any():
            totals = np.bincount(np.unique(units, return_inverse=True)[1], totals)
        freedom = max(len(totals) - 1, 1)
        return float(np.sqrt(totals @ totals * len(totals) / freedom)) / len(
            self.influence
        ), freedom


def telling_units(units: np.ndarray) -> np.ndarray | None:
    """Too few units cannot show how units vary. Their rows are then taken one by one."""
    return units if len(np.unique(units)) >= FEWEST_UNITS else None


def mean(values: np.ndarray) -> Measure:
    value = float(values.mean(dtype=np.float64))
    return Measure(value, values.astype(np.float64) - value)


def ratio(top: np.ndarray, bottom: np.ndarray) -> Measure:
    """The sum of `top` over the sum of `bottom`; zero if there is nothing to divide by."""
    scale = float(bottom.mean(dtype=np.float64))
    if scale == 0:
        return Measure(0.0, np.zeros(len(top)))
    value = float(top.mean(dtype=np.float64)) / scale
    return Measure(value, (top - value * bottom.astype(np.float64)) / scale)


def average(measures: Sequence[Measure]) -> Measure:
    return Measure(
        float(np.mean([each.value for each in measures])),
        np.mean([each.influence for each in measures], axis=0),
    )

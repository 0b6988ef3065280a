"""Lower limits for how far one estimate lies above another, from the limits of each.

This is the method of variance estimates recovery (MOVER), which keeps the skew of each interval.
"""

from typing import NamedTuple

import numpy as np


class Limited(NamedTuple):
    values: np.ndarray
    lows: np.ndarray
    highs: np.ndarray

    def take(self, positions: np.ndarray) -> Limited:
        return Limited(*(part[positions] for part in self))


def least_differences(of: Limited) -> np.ndarray:
    """At [i, j], the lower limit of estimate i minus estimate j."""
    doubt = np.hypot((of.values - of.lows)[:, None], of.highs - of.values)
    return of.values[:, None] - of.values - doubt


def least_ratios(of: Limited) -> np.ndarray:
    """At [i, j], the lower limit of estimate i over estimate j. None may be negative."""
    product = np.outer(of.values, of.values)
    below = (of.lows * (2 * of.values - of.lows))[:, None]
    above = of.highs * (2 * of.values - of.highs)
    divisor = product + np.sqrt(np.maximum(product**2 - below * above, 0))
    return np.divide(below, divisor, out=np.zeros_like(divisor), where=divisor > 0)

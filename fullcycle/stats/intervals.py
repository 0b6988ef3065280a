"""Confidence intervals and paired tests."""

import numpy as np
from scipy.special import betaincinv, stdtr, stdtrit

from fullcycle.stats.estimate import Estimate
from fullcycle.stats.measure import Measure

Bounds = tuple[float, float]
UNBOUNDED: Bounds = (-np.inf, np.inf)
PROPORTION: Bounds = (0.0, 1.0)
POSITIVE: Bounds = (0.0, np.inf)


def interval(
    measure: Measure,
    units: np.ndarray | None = None,
    bounds: Bounds = UNBOUNDED,
    confidence: float = 0.95,
) -> Estimate:
    """An interval that leans away from the bounds, where a symmetric one covers too seldom."""
    error, freedom = measure.standard_error(units)
    reach = float(stdtrit(freedom, (1 + confidence) / 2))
    value = measure.value
    if bounds == PROPORTION:
        effective_rows = value * (1 - value) / error**2 if 0 < value < 1 and error else freedom + 1
        low, high = _wilson(value, effective_rows, reach)
    elif bounds == POSITIVE and value > 0:
        spread = np.exp(min(reach * error / value, 20))
        low, high = value / spread, value * spread
    else:
        low, high = np.clip([value - reach * error, value + reach * error], *bounds)
    return Estimate(value=value, low=low, high=high)


def proportion(hits: float, rows: float, confidence: float = 0.95) -> Estimate:
    """An exact interval for a rate, which holds its coverage for few rows and extreme rates."""
    low, high = rate_limits(np.array(hits / rows), np.array(rows), (1 - confidence) / 2)
    return Estimate(value=hits / rows, low=low, high=high)


def rate_limits(rates: np.ndarray, rows: np.ndarray, risk: float) -> tuple[np.ndarray, np.ndarray]:
    """Clopper and Pearson's limits. Each is on the wrong side with a chance of at most `risk`."""
    hits, misses = rates * rows, (1 - rates) * rows
    low = np.where(hits > 0, betaincinv(hits, misses + 1, risk), 0)
    return low, np.where(misses > 0, 1 - betaincinv(misses, hits + 1, risk), 1)


def mean_limits(
    means: np.ndarray, rows: np.ndarray, variances: np.ndarray, risk: float
) -> tuple[np.ndarray, np.ndarray]:
    """Student's limits. A mean of a single row has none."""
    reach = -stdtrit(np.maximum(rows - 1, 1), risk) * np.sqrt(variances / np.maximum(rows, 1))
    reach = np.where(rows > 1, reach, np.inf)
    return means - reach, means + reach


def p_above_zero(difference: Measure, units: np.ndarray | None = None) -> float:
    """The one-sided p-value for the claim that a paired difference is above zero."""
    error, freedom = difference.standard_error(units)
    if error == 0:
        return 0.0 if difference.value > 0 else 1.0
    return float(stdtr(freedom, -difference.value / error))


def _wilson(rate: float, rows: float, reach: float) -> tuple[float, float]:
    centre = (rate * rows + reach**2 / 2) / (rows + reach**2)
    half = reach * np.sqrt(rate * (1 - rate) * rows + reach**2 / 4) / (rows + reach**2)
    return max(0.0, min(centre - half, rate)), min(1.0, max(centre + half, rate))

"""Extends a learning curve: the error falls towards a floor as a power of the rows.

A few noisy points fit many such curves, so all are kept, each weighted by how well it fits.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fullcycle.stats.estimate import Estimate

LEAST_POINTS = 4
COVERAGE, BACK_TEST_COVERAGE = 0.9, 0.99
DRAWS = 4_000
POWERS = np.linspace(0.1, 1.0, 19)
# The share of the last point's error that endless data would remove.
REDUCIBLE = np.linspace(0, 1, 81) ** 2
# Fits on other rows would have given other points, by an amount that one curve only hints at.
NOISE_SCALES = np.array([1.0, 1.7, 3.0])
# Real curves bend away from the law, by about this share of the distance that they travel.
BEND = 0.15
# No forecast reaches further than this many times the rows.
FARTHEST = 100


@dataclass(frozen=True)
class PowerLaws:
    """Curves drawn in proportion to their fit."""

    rows: float
    level: np.ndarray
    """The error at `rows`."""
    reducible: np.ndarray
    power: np.ndarray
    jitter: np.ndarray
    """How far one more fit would land from the curve."""

    @classmethod
    def fit(cls, rows: np.ndarray, errors: np.ndarray, noise: np.ndarray) -> Self:
        """`noise` is each point's standard error, apart from what all points share."""
        rng = np.random.default_rng(0)
        grid = np.meshgrid(POWERS, REDUCIBLE, NOISE_SCALES)
        power, reducible, scale = (each.reshape(-1, 1) for each in grid)
        shape = 1 - reducible + reducible * (rows / rows[-1]) ** -power
        noise = np.maximum(noise, 0.002 * errors.max() + 1e-12)
        spread = np.hypot(scale * noise, BEND * (errors - errors[-1]))
        precision = (shape**2 / spread**2).sum(axis=1)
        level = (shape * errors / spread**2).sum(axis=1) / precision
        misfit = (((errors - level[:, None] * shape) / spread) ** 2).sum(axis=1)
        evidence = -misfit / 2 - np.log(spread).sum(axis=1) - np.log(precision) / 2
        weights = np.exp(evidence - evidence.max())
        drawn = rng.choice(len(weights), DRAWS, p=weights / weights.sum())
        return cls(
            rows[-1],
            np.abs(rng.normal(level[drawn], precision[drawn] ** -0.5)),
            reducible[drawn, 0] * rng.lognormal(0, BEND, DRAWS),
            power[drawn, 0],
            rng.normal(0, scale[drawn, 0] * noise[-1]),
        )

    def gain(self, rows: float) -> np.ndarray:
        return self.level * np.minimum(self.reducible * (1 - (rows / self.rows) ** -self.power), 1)

    def error(self, rows: float, shared_noise: float = 0.0) -> np.ndarray:
        """`shared_noise` is the standard error that comes from the choice of dev rows."""
        luck = np.random.default_rng(1).normal(0, shared_noise, DRAWS)
        return np.maximum(self.level - self.gain(rows) + self.jitter + luck, 0)

    def rows_for(self, gain: float) -> np.ndarray:
        """Infinite for the curves that do not gain as much within reach."""
        left = 1 - gain / np.maximum(self.level * self.reducible, 1e-12)
        times = np.maximum(left, 1e-9) ** (-1 / self.power)
        return np.where(times <= FARTHEST, times * self.rows, np.inf)


def summary(draws: np.ndarray, coverage: float = COVERAGE) -> Estimate:
    shares = [(1 - coverage) / 2, 0.5, (1 + coverage) / 2]
    low, middle, high = np.quantile(draws, shares, method="nearest")
    return Estimate(value=middle, low=low, high=high)


def objection(rows: np.ndarray, errors: np.ndarray, noise: np.ndarray) -> str | None:
    """Why these points bear no forecast, if they do not."""
    if len(rows) < LEAST_POINTS:
        return "There are too few training rows to draw a curve."
    if errors[-1] - errors.min() > 3 * np.hypot(noise[-1], noise[errors.argmin()]):
        return "The error rose as rows were added."
    earlier = PowerLaws.fit(rows[:-1], errors[:-1], noise[:-1])
    expected = summary(earlier.error(rows[-1]), BACK_TEST_COVERAGE)
    if not expected.low <= errors[-1] <= expected.high:
        return "The curve through the smaller samples failed to predict the largest."
    return None

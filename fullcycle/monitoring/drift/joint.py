"""Finds columns that no longer move together, though each looks the same alone.

Each column is cut in two halves. For every pair, rows whose halves agree are counted.
"""

from itertools import combinations
from typing import Self

import numpy as np
from scipy.special import chdtrc

from fullcycle.monitoring.drift.bins import Bins
from fullcycle.monitoring.drift.shift import Shift, deviance
from fullcycle.storage import Record

MOST_COLUMNS = 30


class Pairs(Record):
    halves: dict[str, list[int]]
    """For each bin of each column, 1 or -1."""
    counts: list[int] = []
    """The reference rows that agree in each pair, then all of the rows."""

    @classmethod
    def fit(cls, bins: dict[str, Bins], codes: dict[str, np.ndarray]) -> Self | None:
        if len(bins) < 2:
            return None
        self = cls(halves={name: _halves(bins[name]) for name in list(bins)[:MOST_COLUMNS]})
        self.counts = self.count(codes).tolist()
        return self

    @property
    def names(self) -> list[tuple[str, str]]:
        return list(combinations(self.halves, 2))

    def count(self, codes: dict[str, np.ndarray]) -> np.ndarray:
        signs = np.array([np.take(half, codes[name]) for name, half in self.halves.items()], float)
        rows = signs.shape[1]
        agreeing = (rows + signs @ signs.T)[np.triu_indices(len(signs), 1)] / 2
        return np.append(agreeing, rows).astype(np.int64)

    def shifts(self, after: np.ndarray, worth: tuple[np.ndarray, np.ndarray]) -> list[Shift]:
        """`worth` is what a reference row and a current row count for, in each column."""
        first, second = np.triu_indices(len(self.halves), 1)
        old, new = (np.minimum(each[first], each[second]) for each in worth)
        before = np.array(self.counts)
        each = deviance(before[:-1] * old, before[-1] * old, after[:-1] * new, after[-1] * new)
        sizes = np.abs(after[:-1] / after[-1] - before[:-1] / before[-1])
        p_values = np.minimum(chdtrc(1, each) * len(each), 1)
        return [
            Shift("joint", *pair, at) for at, pair in enumerate(zip(p_values, sizes, strict=True))
        ]


def _halves(bins: Bins) -> list[int]:
    shares = np.array(bins.counts) / max(sum(bins.counts), 1)
    return np.where(np.cumsum(shares) - shares / 2 < 0.5, -1, 1).tolist()

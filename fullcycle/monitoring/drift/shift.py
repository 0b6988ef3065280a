"""Compares two sets of counts: how strong is the evidence of a change, and how large is it?"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtrc, xlogy

from fullcycle.monitoring.drift.bins import MISSING, NEW
from fullcycle.reports.drift import Aspect

Counts = np.ndarray | float
# Missing and new values point to a broken feed, so a smaller share of them matters.
_WEIGHT: dict[Aspect, float] = {"values": 1, "missing": 4, "new": 4, "joint": 1}


@dataclass(frozen=True)
class Shift:
    aspect: Aspect
    p_value: float
    """Already allows for the other tests of the same column."""
    size: float
    """The share of rows that would have to change to undo it."""
    where: int = 0
    """For a joint shift, which pair of columns."""

    def among(self, columns: int) -> "Shift":
        return replace(self, p_value=min(float(self.p_value) * columns, 1))

    def matters(self, min_shift: float) -> bool:
        return self.size * _WEIGHT[self.aspect] >= min_shift

    def is_real(self, alpha: float, min_shift: float) -> bool:
        return self.p_value < alpha and self.matters(min_shift)


def column_shifts(before: np.ndarray, after: np.ndarray, ordered: bool) -> list[Shift]:
    """Counts may be fractions, where rows that are alike count for less than one each."""
    present = before[:MISSING], after[:MISSING]
    found = [_one_bin("missing", before, after, MISSING)]
    if all(each.sum() > 0 for each in present):
        share = min(present[0].sum() / before.sum(), present[1].sum() / after.sum())
        new = _one_bin("new", *present, -1)
        found.append(Shift("new", new.p_value, max(_gap(*present)[-1], 0) * share))
        usual = before[:NEW], after[:NEW]
        if all(each.sum() > 0 for each in usual):
            p_value, size = (_ordered if ordered else _unordered)(*usual)
            found.append(Shift("values", min(p_value / 0.8, 1), size * share))
    return found


def strongest(shifts: list[Shift], min_shift: float) -> Shift:
    """The shift to report: of those that matter the surest, or else the largest."""
    if large := [shift for shift in shifts if shift.matters(min_shift)]:
        return min(large, key=lambda shift: (max(shift.p_value, 1e-12), -shift.size))
    return max(shifts, key=lambda shift: shift.size)


def deviance(before: Counts, rows_before: Counts, after: Counts, rows_after: Counts) -> np.ndarray:
    """The G statistic for each pair of shares. Yates's correction keeps it close to Fisher's test."""
    rows, hits = rows_before + rows_after, before + after
    expected = hits * rows_after / rows
    excess = after - expected
    excess = np.sign(excess) * np.maximum(np.abs(excess) - 0.5, 0)
    cells = [expected, rows_after - expected, hits - expected, rows_before - hits + expected]
    total = np.zeros(np.shape(hits))
    for cell, sign in zip(cells, (1, -1, -1, 1), strict=True):
        seen = np.maximum(cell + sign * excess, 0)
        total += 2 * xlogy(seen, seen / np.maximum(cell, 1e-12))
    return np.maximum(total, 0)


def _one_bin(aspect: Aspect, before: np.ndarray, after: np.ndarray, at: int) -> Shift:
    statistic = deviance(before[at], before.sum(), after[at], after.sum())
    return Shift(aspect, min(chdtrc(1, statistic) / 0.1, 1), abs(_gap(before, after)[at]))


def _gap(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    return after / after.sum() - before / before.sum()


def _unordered(before: np.ndarray, after: np.ndarray) -> tuple[float, float]:
    """One category may have moved a lot, or many a little."""
    used = before + after > 0
    each = deviance(before[used], before.sum(), after[used], after.sum())
    one = chdtrc(1, each.max()) * len(each)
    many = chdtrc(max(len(each) - 1, 1), each @ (1 - before[used] / before.sum()))
    return 2 * min(one, many), np.abs(_gap(before, after)).sum() / 2


def _ordered(before: np.ndarray, after: np.ndarray) -> tuple[float, float]:
    """Some range of values may have gained or lost rows, or all may have moved one way."""
    low, high = np.triu_indices(len(before) + 1, 1)
    old, new = (np.append(0, np.cumsum(counts)) for counts in (before, after))
    ranges = deviance(old[high] - old[low], old[-1], new[high] - new[low], new[-1])
    p_value, gap = chdtrc(1, ranges.max()) * len(ranges), _gap(before, after)
    pooled = (before + after) / (old[-1] + new[-1])
    if pooled.max() < 0.6:  # with more ties, Wilcoxon's statistic is far from normal
        rank = np.cumsum(pooled) - pooled / 2 - 0.5
        variance = pooled @ rank**2 * (1 / old[-1] + 1 / new[-1])
        p_value = min(p_value, chdtrc(1, (gap @ rank) ** 2 / variance))
    return 2 * p_value, np.ptp(np.append(0, np.cumsum(gap)))

"""Compares two sets of counts: how strong is the evidence of a change, and how large is it?"""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.special import chdtrc, xlogy

from fullcycle.monitoring.drift.bins import MISSING, NEW
from fullcycle.reports.drift import Aspect

Counts = np.ndarray | float
# Missing and new values point to a broken feed, so a smaller share of them matters.
_WEIGHT: dict[Aspect, float] = {"values": 1, "missing": 4, "new": 4, "joint": 1}
# The part of a column's false alarms that goes to missing values, and again to new ones.
_ODD_ALPHA = 0.05
_LEAST_ODD_ROWS = 50


@dataclass(frozen=True)
class Shift:
    aspect: Aspect
    p_value: float
    """Already allows for the other tests of the same column."""
    size: float
    """The share of rows that would have to change to undo it."""
    where: int = 0
    """For a joint shift, which pair of columns."""

    def among(self, columns: int) -> Shift:
        return replace(self, p_value=min(float(self.p_value) * columns, 1))

    def matters(self, min_shift: float) -> bool:
        return self.size * _WEIGHT[self.aspect] >= min_shift

    def is_real(self, alpha: float, min_shift: float) -> bool:
        return self.p_value < alpha and self.matters(min_shift)


def column_shifts(
    before: np.ndarray, after: np.ndarray, ordered: bool, worth: tuple[float, float] = (1, 1)
) -> list[Shift]:
    """`worth` is what a row of each side counts for, which is less than 1 if rows are alike."""
    found = [_last_bin("missing", before, after, worth)]
    present = before[:MISSING], after[:MISSING]
    if present[0].any() and present[1].any():
        share = min(present[0].sum() / before.sum(), present[1].sum() / after.sum())
        if _gap(*present)[-1] > 0:
            found.append(_last_bin("new", *present, worth, share))
        usual = before[:NEW] * worth[0], after[:NEW] * worth[1]
        if usual[0].any() and usual[1].any():
            p_value, size = (_ordered if ordered else _unordered)(*usual)
            found.append(Shift("values", min(p_value / (1 - 2 * _ODD_ALPHA), 1), size * share))
    return found


def largest_possible(before: np.ndarray, after: np.ndarray) -> float:
    """A quick bound on the `min_shift` at which any of a column's shifts would matter."""
    gap = np.abs(_gap(before, after))
    return max(gap.sum() / 2 + gap[MISSING], gap[NEW:].sum() * _WEIGHT["new"])


def strongest(shifts: list[Shift], min_shift: float) -> Shift:
    """The shift to report: of those that matter the surest, or else the largest."""
    if large := [shift for shift in shifts if shift.matters(min_shift)]:
        return min(large, key=lambda shift: (max(shift.p_value, 1e-12), -shift.size))
    return max(shifts, key=lambda shift: shift.size)


def deviance(before: Counts, rows_before: Counts, after: Counts, rows_after: Counts) -> np.ndarray:
    """The G statistic for each pair of shares. Yates's correction keeps it near Fisher's."""
    rows, hits = rows_before + rows_after, before + after
    expected = hits * rows_after / rows
    excess = after - expected
    excess = np.sign(excess) * np.maximum(np.abs(excess) - 0.5, 0)
    cells = np.array(
        [expected, rows_after - expected, hits - expected, rows_before - hits + expected]
    )
    seen = np.maximum(cells + np.multiply.outer([1, -1, -1, 1], excess), 0)
    return np.maximum(2 * xlogy(seen, seen / np.maximum(cells, 1e-12)).sum(axis=0), 0)


def _last_bin(
    aspect: Aspect,
    before: np.ndarray,
    after: np.ndarray,
    worth: tuple[float, float],
    share: float = 1,
) -> Shift:
    if not before[-1] and not after[-1]:
        return Shift(aspect, 1, 0)
    gap = abs(_gap(before, after)[-1])
    # No season explains that a third of the rows are missing, or unlike any seen before.
    least = _LEAST_ODD_ROWS if gap > 1 / 3 else 0
    old, new = (
        counts * max(each, min(1, least / counts.sum()))
        for counts, each in zip((before, after), worth, strict=True)
    )
    p_value = chdtrc(1, deviance(old[-1], old.sum(), new[-1], new.sum())) / _ODD_ALPHA
    return Shift(aspect, min(p_value, 1), gap * share)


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
    low, high = _ranges(len(before))
    old, new = (np.concatenate([[0], counts.cumsum()]) for counts in (before, after))
    ranges = deviance(old[high] - old[low], old[-1], new[high] - new[low], new[-1])
    p_value, gap = chdtrc(1, ranges.max()) * len(ranges), _gap(before, after)
    pooled = (before + after) / (old[-1] + new[-1])
    if pooled.max() < 0.6:  # with more ties, Wilcoxon's statistic is far from normal
        rank = np.cumsum(pooled) - pooled / 2 - 0.5
        variance = pooled @ rank**2 * (1 / old[-1] + 1 / new[-1])
        p_value = min(p_value, chdtrc(1, (gap @ rank) ** 2 / variance))
    return 2 * p_value, np.ptp(gap.cumsum())


@cache
def _ranges(bins: int) -> tuple[np.ndarray, ...]:
    """Where each run of bins starts and ends. One that reaches the top would mirror another."""
    return np.triu_indices(max(bins, 2), 1)

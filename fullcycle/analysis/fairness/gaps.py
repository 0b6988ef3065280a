"""Decides whether the gap in one rate is inside the tolerance, outside it, or not yet known."""

from dataclasses import dataclass

import numpy as np

from fullcycle.analysis.fairness.groups import Tally
from fullcycle.analysis.fairness.rates import Rule
from fullcycle.reports.fairness import Gap
from fullcycle.stats.contrasts import least_differences, least_ratios
from fullcycle.stats.estimate import Estimate

# The chance of a false pass.
RISK = 0.025
# The chances of a false failure among large groups, and of one that involves a small group. Small
# groups have their own so as never to use up the others'. The four add up to 5%.
GROUP_RISKS, CODE_RISKS = (0.025, 0.02), (0.004, 0.001)
# Pairs are formed among this many of the highest groups and as many of the lowest.
SHORTLIST = 100
MOST_CONCERNED = 20


@dataclass(frozen=True)
class Judge:
    rule: Rule
    tolerance: float
    min_rows: int
    large_risk: float
    """For each ordered pair of large groups that the whole audit compares."""
    small_risk: float

    @classmethod
    def of(
        cls,
        rule: Rule,
        tolerance: float,
        min_rows: int,
        tallies: list[Tally],
        risks: tuple[float, float],
    ) -> Judge:
        large = sum(_pairs(tally.evidence >= min_rows) for tally in tallies)
        small = sum(_pairs(tally.rows > 0) for tally in tallies) - large
        return cls(rule, tolerance, min_rows, risks[0] / max(large, 1), risks[1] / max(small, 1))

    def gap(self, rate: str, output: str, tally: Tally, names: list[str], rows: int) -> Gap:
        present, large = np.flatnonzero(tally.rows), np.flatnonzero(tally.evidence >= self.min_rows)
        if len(present) < 2:
            return Gap(rate=rate, output=output, verdict="inconclusive")
        judged = large if len(large) > 1 else np.argsort(-tally.evidence, kind="stable")[:2]
        low, concerned = self._least(tally, large, self.large_risk)
        if low <= self.tolerance and len(present) > len(large):
            with_small, concerned = self._least(tally, present, self.small_risk)
            if with_small > self.tolerance:
                low, judged = with_small, np.union1d(large, concerned)
        # A pass needs every pair to be inside, so it needs no allowance for their number.
        high, doubtful = self._most(tally, judged, RISK)
        values = tally.values[judged]
        value, ends = self.rule.gap(values), judged[np.argsort(-values, kind="stable")[[0, -1]]]
        gap = Gap(
            rate=rate,
            output=output,
            verdict="fail" if low > self.tolerance else "pass",
            size=Estimate(value=value, low=low, high=high) if np.isfinite(high) else None,
            extremes={names[group]: tally.values[group] for group in ends},
        )
        if gap.verdict == "pass" and (len(large) < 2 or high > self.tolerance):
            gap.verdict, concerned = "inconclusive", doubtful if len(large) > 1 else judged
            growth = max(self._growth(gap.size), self.min_rows / tally.evidence[judged].min())
            gap.rows_needed = _rounded_up(rows * growth)
        gap.concerned = [names[group] for group in concerned[:MOST_CONCERNED]]
        return gap

    def _least(self, tally: Tally, groups: np.ndarray, risk: float) -> tuple[float, np.ndarray]:
        """The gap's lower limit, and the groups that are shown to be too far apart."""
        if len(groups) < 2:
            return 0.0, groups[:0]
        limits = tally.limited(groups, risk)
        kept = _shortlist(limits.lows, limits.highs)
        if self.rule.relative:
            ratios = least_ratios(limits.take(kept))
            return self._widest(1 - 1 / np.maximum(ratios, 1), groups[kept])
        return self._widest(least_differences(limits.take(kept)), groups[kept])

    def _most(self, tally: Tally, groups: np.ndarray, risk: float) -> tuple[float, np.ndarray]:
        """The gap's upper limit, and the groups that may be too far apart."""
        limits = tally.limited(groups, risk)
        kept = _shortlist(limits.highs, limits.lows)
        if self.rule.relative:
            return self._widest(1 - least_ratios(limits.take(kept)), groups[kept])
        return self._widest(-least_differences(limits.take(kept)), groups[kept])

    def _widest(self, gaps: np.ndarray, groups: np.ndarray) -> tuple[float, np.ndarray]:
        np.fill_diagonal(gaps, 0)
        widest = np.maximum(gaps.max(axis=0), gaps.max(axis=1))
        order = np.argsort(-widest, kind="stable")
        return float(widest.max()), groups[order[widest[order] > self.tolerance]]

    def _growth(self, size: Estimate | None) -> float:
        """By what factor the rows must grow for the interval to clear the tolerance."""
        if size is None:
            return 1
        # A gap right at the tolerance would need rows without end.
        distance = max(abs(size.value - self.tolerance), self.tolerance / 10, 1e-3)
        reach = size.high - size.value
        if size.value > self.tolerance:
            reach = size.value - size.low if size.low else max(reach, size.value)
        return max((reach / distance) ** 2, 1.1)


def _pairs(chosen: np.ndarray) -> int:
    return int(chosen.sum() * (chosen.sum() - 1))


def _shortlist(highest_by: np.ndarray, lowest_by: np.ndarray) -> np.ndarray:
    return np.union1d(np.argsort(-highest_by)[:SHORTLIST], np.argsort(lowest_by)[:SHORTLIST])


def _rounded_up(rows: float) -> int:
    """To two significant digits."""
    step = 10 ** max(int(np.log10(rows)) - 1, 0)
    return int(np.ceil(rows / step) * step)

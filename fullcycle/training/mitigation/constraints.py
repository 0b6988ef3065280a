"""The gaps that mitigation must keep small, as smooth functions of the decisions."""

from dataclasses import dataclass, replace

import numpy as np

from fullcycle.analysis.fairness.groups import Counter
from fullcycle.params.fairness import Fairness

# Of one attribute, the largest.
MOST_GROUPS = 12


@dataclass(frozen=True)
class Constraint:
    """One rate of one output, in the groups that are large enough to judge it by."""

    output: int
    members: np.ndarray
    """A row for each group, which marks its rows."""
    tops: tuple[np.ndarray, np.ndarray]
    """Each row's part in the numerator is the first, plus the second times its decision."""
    bottoms: tuple[np.ndarray, np.ndarray]
    noise: np.ndarray
    """The standard error of the gap between each two groups."""

    def rates(self, decided: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        own = decided[:, self.output]
        top, bottom = (self.members @ (a + b * own) for a, b in (self.tops, self.bottoms))
        return top / (bottom + 1e-9), bottom + 1e-9

    def penalty(self, decided: np.ndarray, aim: float, relative: bool) -> tuple[float, np.ndarray]:
        """With its slope by each row's decision."""
        rates, bottom = self.rates(decided)
        scale = rates[:, None] + 1e-9 if relative else np.ones((len(rates), 1))
        gaps = (rates[:, None] - rates) / scale
        # A standard error is kept in hand, so that new rows stay within the aim too.
        noise = self.noise / (rates.mean() + 1e-9) if relative else self.noise
        excess = np.maximum(gaps - np.maximum(aim - noise, 0), 0)
        pull = 2 * excess / scale
        by_rate = ((pull * (1 - gaps * relative)).sum(axis=1) - pull.sum(axis=0)) / bottom
        of_top, of_bottom = np.array([by_rate, by_rate * rates]) @ self.members
        return float((excess**2).sum()), of_top * self.tops[1] - of_bottom * self.bottoms[1]


def constrain(counter: Counter, rate: str, output: int, settings: Fairness) -> Constraint:
    answers, tally = counter.answers, counter.tally(rate, output)
    large = np.flatnonzero(tally.rows >= settings.min_rows)
    large = large[np.argsort(-tally.rows[large], kind="stable")[:MOST_GROUPS]]
    variances = tally.values * (1 - tally.values) if tally.variances is None else tally.variances
    errors = np.sqrt(variances[large] / tally.rows[large])
    # Every rate of a criterion is a ratio of sums that are linear in the decisions.
    at_zero, at_one = (
        replace(answers, decided=np.broadcast_to(level, answers.truth.shape)).terms(rate, output)
        for level in (0.0, 1.0)
    )
    top, bottom = ((zero, one - zero) for zero, one in zip(at_zero, at_one, strict=True))
    members = (counter.partition.codes == large[:, None]).astype(np.float64)
    return Constraint(output, members, top, bottom, np.hypot(errors[:, None], errors))

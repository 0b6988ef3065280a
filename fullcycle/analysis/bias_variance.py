"""Splits the dev error into avoidable bias, variance, and a mismatch between train and dev."""

from dataclasses import dataclass

import numpy as np

from fullcycle.reports.analyze import Gap, Verdict
from fullcycle.stats.estimate import Estimate

# A gap matters from this share of the dev error.
MATERIAL = 0.05
# Healthy models fit their own rows better too. One that matches the baseline is allowed this gap.
HEALTHY_GAP = 0.25

_VERDICTS: dict[tuple[bool, bool], Verdict] = {
    (False, False): "neither",
    (True, False): "high_bias",
    (False, True): "high_variance",
    (True, True): "both",
}


@dataclass(frozen=True)
class Gaps:
    bias: Gap
    variance: Gap
    mismatch: Gap | None

    @property
    def verdict(self) -> Verdict:
        return _VERDICTS[self.bias.high, self.variance.high]


def gaps(
    baseline: Estimate, train: Estimate, dev: Estimate, train_dev: Estimate | None = None
) -> Gaps:
    """`train_dev` is the error on unseen rows that are like the train rows, if dev rows are not."""
    unseen = train_dev if train_dev and train_dev.value < dev.value else dev
    least = MATERIAL * dev.value
    at_baseline = unseen.value - baseline.value <= least
    # Dev rows may be harder or easier than train rows, so bias has to show on both.
    bias = _gap(baseline, train, least if dev.value - baseline.value > least else np.inf)
    variance = _gap(train, unseen, max(least, at_baseline * HEALTHY_GAP * unseen.value))
    return Gaps(bias, variance, _gap(train_dev, dev, least) if train_dev else None)


def _gap(lower: Estimate, upper: Estimate, least: float) -> Gap:
    """Newcombe's interval for a difference, from the intervals of its two sides."""
    size = upper.value - lower.value
    low = size - np.hypot(upper.value - upper.low, lower.high - lower.value)
    high = size + np.hypot(upper.high - upper.value, lower.value - lower.low)
    return Gap(size=Estimate(value=size, low=low, high=high), high=bool(low > 0 and size > least))

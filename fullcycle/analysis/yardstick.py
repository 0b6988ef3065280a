"""Measures scores on some rows by the project's metric, as a distance from perfect."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fullcycle.stats.estimate import Estimate
from fullcycle.stats.intervals import POSITIVE, PROPORTION, interval, p_above_zero
from fullcycle.stats.measure import Measure, mean, telling_units
from fullcycle.tasks import Task


@dataclass(frozen=True)
class Yardstick:
    task: Task
    metric: str
    truth: np.ndarray
    units: np.ndarray

    def take(self, positions: np.ndarray) -> Self:
        return replace(self, truth=self.truth[positions], units=self.units[positions])

    @property
    def name(self) -> str:
        if self.metric == "accuracy":
            return "error rate"
        return f"1 - {self.metric}" if self._flipped else self.metric

    def convert(self, value: float) -> float:
        """A value of the metric as an error, or an error as a value of the metric."""
        return 1 - value if self._flipped else value

    def error(self, scores: np.ndarray) -> Measure:
        """Where these rows are too alike to define the metric, their mean error stands in."""
        found = self.task.measure(self.metric, self.truth, scores)
        if found is None:
            return mean(self.task.errors(self.truth, scores))
        return Measure(1 - found.value, -found.influence) if self._flipped else found

    def estimate(self, scores: np.ndarray) -> Estimate:
        bounded = self.task.metric(self.metric).bounds == PROPORTION
        return interval(self.error(scores), self._clusters, PROPORTION if bounded else POSITIVE)

    def gain(self, before: np.ndarray, after: np.ndarray) -> Estimate:
        return interval(self.error(before) - self.error(after), self._clusters)

    def gain_if_right(self, scores: np.ndarray, rows: np.ndarray) -> float:
        """What the metric would gain if the scores were the truth on the rows of this mask."""
        mended = np.where(rows[:, None], self.truth, scores)
        return self.error(scores).value - self.error(mended).value

    def p_better(self, before: np.ndarray, after: np.ndarray) -> float:
        """Judged as training judges, by a cost that tells close models apart."""
        costs = [self.task.cost(self.metric, self.truth, scores) for scores in (before, after)]
        return p_above_zero(costs[0] - costs[1], self._clusters)

    @property
    def _flipped(self) -> bool:
        return self.task.metric(self.metric).higher_is_better

    @property
    def _clusters(self) -> np.ndarray | None:
        return telling_units(self.units)

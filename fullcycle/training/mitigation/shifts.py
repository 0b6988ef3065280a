"""Finds the shifts that keep the gaps within an aim at the least cost."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import minimize

from fullcycle.analysis.fairness.groups import Counter, Partition
from fullcycle.analysis.fairness.rates import Answers, Rule
from fullcycle.params.fairness import Fairness
from fullcycle.tasks import Task
from fullcycle.tasks.links import IDENTITY, SOFTMAX
from fullcycle.training.mitigation.constraints import Constraint, constrain

# In raw output: the width over which a decision is blurred, so that rates have a slope.
BLUR = 0.1
# The price of a gap's excess over the aim, squared, and of the shifts' own size.
PENALTY, RIDGE = 100.0, 1e-5
LARGEST_SHIFT, MOST_STEPS = 20.0, 60


@dataclass(frozen=True)
class Balancer:
    """Held-out rows with their scores and groups."""

    task: Task
    truth: np.ndarray
    scores: np.ndarray
    partitions: Sequence[Partition]
    settings: Fairness

    def solve(self, membership: np.ndarray, aim: float) -> np.ndarray:
        """A row of shifts for each column of `membership`, then one that every row gets."""
        design = np.column_stack([membership, np.ones(len(membership))])
        shape, relative = (design.shape[1], self.truth.shape[1]), self._rule.relative

        def objective(values: np.ndarray) -> tuple[float, np.ndarray]:
            decided = self._blurred(design @ values.reshape(shape))
            total, slope = self._cost(decided)
            for constraint in self._constraints:
                penalty, pull = constraint.penalty(decided, aim, relative)
                total += PENALTY * penalty
                slope[:, constraint.output] += PENALTY * pull
            gradient = (design.T @ self._by_shift(decided, slope)).ravel()
            return total + RIDGE * values @ values, gradient + 2 * RIDGE * values

        start, bounds = np.zeros(shape).ravel(), [(-LARGEST_SHIFT, LARGEST_SHIFT)]
        options = {"maxiter": MOST_STEPS, "ftol": 1e-8}
        found = minimize(objective, start, jac=True, bounds=bounds * len(start), options=options)
        return found.x.reshape(shape) * self._scale

    def gap(self, scores: np.ndarray) -> float:
        decided = self.task.decide(scores)
        return max(
            (self._rule.gap(each.rates(decided)[0]) for each in self._constraints), default=0
        )

    @cached_property
    def _answers(self) -> Answers:
        return Answers.of(self.task, self.truth, self.scores)

    @cached_property
    def _rule(self) -> Rule:
        return Rule.of(self.settings.criterion, self._answers)

    @cached_property
    def _scale(self) -> float:
        return float(self.truth.std() or 1) if self.task.link is IDENTITY else 1.0

    @cached_property
    def _constraints(self) -> list[Constraint]:
        found = (
            constrain(Counter(partition, self._answers, None), rate, output, self.settings)
            for partition in self.partitions
            for rate in self._rule.rates
            for output in range(self.truth.shape[1])
        )
        return [each for each in found if len(each.members) > 1]

    @cached_property
    def _stakes(self) -> tuple[np.ndarray, np.ndarray]:
        """How far each raw output is from changing the decision, and what that decision earns."""
        link, emphasis = self.task.link, np.array(getattr(self.task, "emphasis", None) or 1.0)
        cutoffs = np.array(self.task.cutoffs or [1.0])
        margins = link.invert(self.scores * emphasis) - link.invert(cutoffs[None])
        # The model's own probabilities steady the labels.
        return margins, (self.truth + self.scores) / 2 * emphasis - cutoffs

    def _blurred(self, shifts: np.ndarray) -> np.ndarray:
        if self.task.link is IDENTITY:
            return self.scores + shifts * self._scale
        return self.task.link.activate((self._stakes[0] + shifts) / BLUR)

    def _cost(self, decided: np.ndarray) -> tuple[float, np.ndarray]:
        if self.task.link is IDENTITY:
            residuals = (decided - self.truth) / self._scale
            return float((residuals**2).mean()), 2 * residuals / self._scale / len(decided)
        slope = -self._stakes[1] / len(decided)
        return float((slope * decided).sum()), slope

    def _by_shift(self, decided: np.ndarray, slope: np.ndarray) -> np.ndarray:
        """Carries a slope by the blurred decisions back to the shifts."""
        if self.task.link is IDENTITY:
            return slope * self._scale
        if self.task.link is SOFTMAX:
            return decided * (slope - (slope * decided).sum(axis=1, keepdims=True)) / BLUR
        return slope * decided * (1 - decided) / BLUR

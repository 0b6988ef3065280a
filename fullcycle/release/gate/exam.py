"""One model's scores on some labelled rows, and paired tests between two such."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fullcycle.stats.intervals import p_above_zero
from fullcycle.stats.measure import Measure, telling_units
from fullcycle.tasks import Task

# For a one-sided test. It is half of the 5% that the gate promises, because a few rows hold
# much of any loss, and that makes a t-test bolder than it claims.
RISK = 0.025


@dataclass(frozen=True)
class Exam:
    task: Task
    metric: str
    truth: np.ndarray
    scores: np.ndarray
    units: np.ndarray

    @property
    def rows(self) -> int:
        return len(self.truth)

    @property
    def score(self) -> float | None:
        return self.task.score(self.metric, self.truth, self.scores)

    @property
    def sign(self) -> int:
        return self.task.metric(self.metric).sign

    @property
    def cost(self) -> Measure:
        return self.task.cost(self.metric, self.truth, self.scores)

    @property
    def clusters(self) -> np.ndarray | None:
        return telling_units(self.units)

    def take(self, rows: np.ndarray) -> Self:
        return replace(
            self, truth=self.truth[rows], scores=self.scores[rows], units=self.units[rows]
        )

    def answered(self, scores: np.ndarray) -> Self:
        """The same exam with other scores, or with one row of scores for all."""
        return replace(self, scores=np.broadcast_to(scores, self.scores.shape))

    def beats(self, rival: Exam, margin: float = 0) -> bool:
        """Whether its cost is clearly below the rival's, raised by a share of `margin`."""
        return p_above_zero(rival.cost * (1 + margin) - self.cost, self.clusters) < RISK

    def outscores(self, rival: Exam, by: float = 0) -> bool:
        """Whether it is clearly ahead in the metric itself, by more than an amount."""
        own, other = (e.task.measure(self.metric, e.truth, e.scores) for e in (self, rival))
        if not (own and other):
            return False
        lead = (own - other) * self.sign
        return p_above_zero(replace(lead, value=lead.value - by), self.clusters) < RISK

"""Compares labelled traffic with how the version did on held-out rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import stdtr

from fullcycle.stats.estimate import Estimate
from fullcycle.stats.measure import Measure, mean
from fullcycle.storage import Record
from fullcycle.tasks import Task

LOSS = "loss"
LEAST_LABELS = 50
SPANS = (250, 1000, 4000)
"""The newest labels are judged in runs of these lengths: a large fall shows in a short one."""
_BLOCKS = 25


class Level(Record):
    value: float
    error: float
    freedom: int

    @classmethod
    def of(cls, measure: Measure) -> Self:
        """Neighbouring rows may be alike, so blocks of them give the error if it is larger."""
        rows = len(measure.influence)
        error, freedom = measure.standard_error()
        blocked = measure.standard_error(np.arange(rows) * _BLOCKS // rows)
        if blocked[0] > 1.25 * error:
            error, freedom = blocked
        return cls(value=measure.value, error=error, freedom=freedom)

    def p_above(self, other: Level) -> float:
        error = np.hypot(self.error, other.error) or 1e-12
        return float(stdtr(min(self.freedom, other.freedom), (other.value - self.value) / error))


@dataclass(frozen=True)
class Change:
    name: str
    before: float
    after: float
    rows: int
    size: float
    """The growth in error, as a share of the error on held-out rows."""
    p_value: float


class Standard(Record):
    """How a version did on held-out rows."""

    metric: str
    score: Level | None
    loss: Level
    biases: list[Level]
    """For each output, the mean of truth less score."""
    spreads: list[float]
    """For each output, the standard deviation of the truth."""

    @classmethod
    def of(cls, task: Task, metric: str, truth: np.ndarray, scores: np.ndarray) -> Self:
        measured = task.measure(metric, truth, scores)
        return cls(
            metric=metric,
            score=Level.of(measured) if measured else None,
            loss=Level.of(mean(task.loss(truth, scores))),
            biases=[Level.of(mean(each)) for each in (truth - scores).T],
            spreads=truth.std(axis=0, dtype=np.float64).tolist(),
        )

    def harm(self, task: Task, value: float) -> float:
        """How much further from perfect this value of the metric is, as a share."""
        perfect = float(task.metric(self.metric).higher_is_better)
        usual = abs(perfect - self.score.value) if self.score else np.inf
        return abs(perfect - value) / max(usual, 1e-9) - 1

    def expected_fall(self, task: Task, estimates: list[Estimate], rows: int) -> Change | None:
        """From the estimates of some windows."""
        if not self.score or not estimates:
            return None
        value = float(np.mean([each.value for each in estimates]))
        error = np.mean([each.high - each.low for each in estimates]) / 4 / np.sqrt(len(estimates))
        return self._fall(task, Level(value=value, error=error, freedom=rows), rows)

    def falls(self, task: Task, now: Standard, rows: int) -> Iterator[Change]:
        if now.score and (change := self._fall(task, now.score, rows)):
            yield change
        size = now.loss.value / max(self.loss.value, 1e-9) - 1
        yield Change(LOSS, self.loss.value, now.loss.value, rows, size, now.loss.p_above(self.loss))

    def biases_of(self, task: Task, now: Standard, rows: int) -> Iterator[Change]:
        """Each output's bias. Its size is in standard deviations of the truth."""
        for name, old, new, spread in zip(
            task.outputs, self.biases, now.biases, self.spreads, strict=True
        ):
            p_value = (
                2 * len(self.biases) * (new.p_above(old) if new.value > 0 else old.p_above(new))
            )
            size = abs(new.value) / spread if spread else 0
            yield Change(name, old.value, new.value, rows, size, p_value)

    def _fall(self, task: Task, now: Level, rows: int) -> Change | None:
        if not (old := self.score):
            return None
        p_value = (
            old.p_above(now) if task.metric(self.metric).higher_is_better else now.p_above(old)
        )
        return Change(self.metric, old.value, now.value, rows, self.harm(task, now.value), p_value)


def spans(rows: int) -> list[int]:
    return sorted({min(span, rows) for span in SPANS}) if rows >= LEAST_LABELS else []

"""The trivial baseline: the same scores for every row."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import onnx

from fullcycle.tasks.links import IDENTITY, MEDIAN, Link
from fullcycle.training.problem import Examples, Learner, Model


def prior(link: Link, goal: np.ndarray) -> np.ndarray:
    """The best raw output that ignores the input. No class is ruled out entirely."""
    if link is MEDIAN:
        return np.median(goal, axis=0).astype(np.float64)
    totals = goal.sum(axis=0, keepdims=True, dtype=np.float64)
    means = totals / len(goal) if link is IDENTITY else (totals + 0.5) / (len(goal) + 1)
    return link.invert(means)[0]


@dataclass
class Constant(Model):
    output: np.ndarray

    def raw(self, examples: Examples) -> np.ndarray:
        return np.tile(self.output, (examples.rows, 1))

    def export(self) -> onnx.ModelProto:
        raise NotImplementedError("A constant is folded into the bundle's bias.")


class Baseline(Learner):
    complexity: ClassVar = 0

    def fit(self, train: Examples, dev: Examples | None, earlier: Sequence[Any] = ()) -> Constant:
        return Constant(prior(self.problem.aim, train.goal))

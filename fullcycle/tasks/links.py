"""The three ways in which a model's raw outputs become scores.

Model families know a task only by its link and its number of outputs.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

_LEAST_PROBABILITY = 1e-15


@dataclass(frozen=True)
class Link:
    activate: Callable[[np.ndarray], np.ndarray]
    invert: Callable[[np.ndarray], np.ndarray]
    loss: Callable[[np.ndarray, np.ndarray], np.ndarray]
    """Each row's loss, from its truth and its scores."""
    slope: Callable[[np.ndarray], np.ndarray] = lambda residual: residual
    """The loss's derivative by the raw output, from the scores minus the truth."""


def _log(probabilities: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(probabilities, _LEAST_PROBABILITY))


def _softmax(raw: np.ndarray) -> np.ndarray:
    powers = np.exp(raw - raw.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


SIGMOID = Link(
    activate=lambda raw: 1 / (1 + np.exp(-np.maximum(raw, -500))),
    invert=lambda scores: _log(scores) - _log(1 - scores),
    loss=lambda truth, scores: -_log(np.where(truth > 0, scores, 1 - scores)).mean(axis=1),
)
SOFTMAX = Link(
    activate=_softmax,
    invert=_log,
    loss=lambda truth, scores: -_log((truth * scores).sum(axis=1)),
)
IDENTITY = Link(
    activate=lambda raw: raw,
    invert=lambda scores: scores,
    loss=lambda truth, scores: ((truth - scores) ** 2).mean(axis=1),
    slope=lambda residual: 2 * residual,
)
# What training aims at when the metric is the absolute error, rounded off near zero.
MEDIAN = replace(
    IDENTITY,
    loss=lambda truth, scores: np.hypot(truth - scores, 1e-3).mean(axis=1),
    slope=lambda residual: residual / np.hypot(residual, 1e-3),
)

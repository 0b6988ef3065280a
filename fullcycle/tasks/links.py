"""The three ways in which a model's raw outputs become scores.

Model families know a task only by its link and its number of outputs.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

_LEAST_PROBABILITY = 1e-15


@dataclass(frozen=True)
class Link:
    activate: Callable[[np.ndarray], np.ndarray]
    invert: Callable[[np.ndarray], np.ndarray]
    loss: Callable[[np.ndarray, np.ndarray], np.ndarray]
    """Each row's loss, from its truth and its scores."""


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
)

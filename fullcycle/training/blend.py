"""Calibration and averaging, which are one fit: a weight for each model, and a bias."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from fullcycle.tasks.links import SOFTMAX, Link
from fullcycle.training.threads import one_thread

# How firmly, in rows, the weights are held to a sum of 1 and the bias to 0.
_WEIGHT_PRIOR, _BIAS_PRIOR = 2.0, 0.5
MOST_ROWS = 200_000


@dataclass(frozen=True)
class Blend:
    weights: np.ndarray
    bias: np.ndarray

    def __call__(self, raws: Sequence[np.ndarray]) -> np.ndarray:
        return np.tensordot(self.weights, np.array(raws, dtype=np.float64), axes=1) + self.bias


def fit_blend(
    link: Link, raws: Sequence[np.ndarray], goal: np.ndarray, fixed: np.ndarray | None = None
) -> Blend:
    """Minimise the loss on held-out rows. With `fixed` weights only the bias is fitted."""
    step = 1 + len(goal) // MOST_ROWS
    stack = np.array([raw[::step] for raw in raws], np.float64)
    goal = goal[::step].astype(np.float64)
    count, outputs = len(stack), goal.shape[1]
    # Centring makes the weights and the bias nearly independent, so few steps are needed.
    centres = stack.mean(axis=1)
    stack -= centres[:, None]
    neutral = centres.mean(axis=0) if fixed is None else fixed @ centres
    terms = 1 if link is SOFTMAX else outputs

    def objective(values: np.ndarray) -> tuple[float, np.ndarray]:
        weights, bias = values[:count], values[count:]
        scores = link.activate(np.einsum("m,mro->ro", weights, stack) + neutral + bias)
        residual, excess = link.slope(scores - goal), np.log((1 + weights.sum()) / 2)
        loss = terms * link.loss(goal, scores).sum()
        loss += (_WEIGHT_PRIOR * excess**2 + _BIAS_PRIOR * bias @ bias) / 2
        of_weights = np.einsum("mro,ro->m", stack, residual) + _WEIGHT_PRIOR * excess / (
            1 + weights.sum()
        )
        of_bias = residual.sum(axis=0) + _BIAS_PRIOR * bias
        return loss / len(goal), np.concatenate([of_weights, of_bias]) / len(goal)

    start = np.full(count, 1 / count) if fixed is None else fixed
    limits = [(0, None) if fixed is None else (weight, weight) for weight in start]
    with one_thread():
        values = minimize(
            objective,
            np.concatenate([start, np.zeros(outputs)]),
            jac=True,
            method="L-BFGS-B",
            bounds=limits + [(None, None)] * outputs,
            options={"maxiter": 60, "ftol": 1e-7},
        ).x
    return Blend(values[:count], neutral + values[count:] - values[:count] @ centres)

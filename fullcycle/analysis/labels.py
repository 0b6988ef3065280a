"""The chance that each label is wrong, from held-out scores.

A label is taken to be either what a sharpened form of the model expects, or drawn with no regard
to the row. How often each happens is fitted to the labels, so a task that is merely hard has few
suspects.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from fullcycle.tasks import Task
from fullcycle.tasks.links import IDENTITY, SIGMOID, SOFTMAX

MOST_FITTED_CELLS = 100_000
# The gain in log-likelihood by which noise must explain the labels better than no noise does.
LEAST_EVIDENCE = 3.0
# Forests give probabilities of exactly zero, which no scaling could move.
LEAST_PROBABILITY = 1e-4
UNLEARNT = 0.7
# A predicted value misses by a Student's t with these degrees of freedom.
FREEDOM = 4


def wrong_label_chances(task: Task, truth: np.ndarray, scores: np.ndarray) -> np.ndarray:
    return _BY_LINK[task.link](truth, scores)


def _one_label(truth: np.ndarray, scores: np.ndarray) -> np.ndarray:
    return _sparing_unlearnt(_one_of_many(truth, scores), truth.argmax(axis=1))


def _sparing_unlearnt(chances: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """If nearly all of a class looks wrong, it is the model that has not learnt the class."""
    suspect_share = np.bincount(classes, chances > 0.5)[classes] / np.bincount(classes)[classes]
    return np.where(suspect_share > UNLEARNT, chances * (1 - suspect_share), chances)


def _one_of_many(truth: np.ndarray, scores: np.ndarray) -> np.ndarray:
    labels, classes = truth.argmax(axis=1), scores.shape[1]
    # Classes by rows, since NumPy is slow to sum along a short last axis.
    logits = np.log(np.maximum(scores.T, LEAST_PROBABILITY / classes), order="C")
    step = 1 + len(labels) // max(MOST_FITTED_CELLS // classes, 20 * classes)
    sample = logits[:, ::step].copy(), labels[::step]
    noisy, cost = _fit(*sample, noise=(-20, 0))
    if _fit(*sample, noise=(-20, -20))[1] - cost < LEAST_EVIDENCE:
        # About one stray label is still conceivable, which keeps the rows in order.
        noisy = np.concatenate([[1], np.zeros(classes), np.full(classes, -np.log(logits.size))])
    expected, kept, strayed = _mixture(noisy, logits, labels)
    return strayed * (1 - expected[labels, np.arange(len(labels))]) / (kept + strayed)


def _mixture(values: np.ndarray, logits: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, ...]:
    """The true class's probabilities, and the chance of each label by either route.

    `values` are the sharpness, then each class's bias, then its log odds as a stray label.
    """
    bias, odds = np.split(values[1:], 2)
    expected, routes = softmax(values[0] * logits + bias[:, None], 0), softmax(np.append(odds, 0))
    return expected, routes[-1] * expected[labels, np.arange(len(labels))], routes[labels]


def _fit(
    logits: np.ndarray, labels: np.ndarray, noise: tuple[int, int]
) -> tuple[np.ndarray, float]:
    classes, rows = logits.shape
    given = labels == np.arange(classes)[:, None]

    def objective(values: np.ndarray) -> tuple[float, np.ndarray]:
        expected, kept, strayed = _mixture(values, logits, labels)
        bias, odds = np.split(values[1:], 2)
        clean = kept / (kept + strayed)
        pull = clean * (given - expected)
        of_odds = np.bincount(labels, 1 - clean, classes) - rows * softmax(np.append(odds, 0))[:-1]
        # Each class has few stray labels to go by, so their odds are held together.
        apart = odds - odds.mean()
        cost = -np.log(kept + strayed).sum() + (bias @ bias + apart @ apart) / 2
        slope = np.concatenate([[(pull * logits).sum()], pull.sum(axis=1) - bias, of_odds - apart])
        return cost, -slope

    odds = np.clip(np.log(0.05 / classes), *noise)
    start = np.concatenate([[1.2], np.zeros(classes), np.full(classes, odds)])
    limits = [(0.0, 20.0), *[(None, None)] * classes, *[noise] * classes]
    found = minimize(objective, start, jac=True, bounds=limits, options={"maxiter": 100})
    return found.x, found.fun


def _each_label(truth: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Every output is a choice between two classes. A row is as suspect as its worst."""
    pairs = [np.column_stack([1 - each.ravel(), each.ravel()]) for each in (truth, scores)]
    classes = (truth.astype(np.int64) + 2 * np.arange(truth.shape[1])).ravel()
    return _sparing_unlearnt(_one_of_many(*pairs), classes).reshape(truth.shape).max(axis=1)


def _value(truth: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """A stray value is like that of any other row. Misses are sized among like predictions."""
    values, misses = truth[:, 0], (truth - scores)[:, 0]
    order, usual = np.argsort(scores[:, 0]), np.empty(len(values))
    for band in np.array_split(order, np.clip(len(values) // 100, 1, 10)):
        usual[band] = _density(misses[band])
    kept, anywhere, share = usual, _density(values - np.median(values)), 0.01
    for _ in range(50):
        chances = share * anywhere / (share * anywhere + (1 - share) * kept)
        share = max(chances.mean(), 0.1 / len(values))
    return chances


def _density(deviations: np.ndarray) -> np.ndarray:
    """Up to a constant."""
    scale = np.quantile(np.abs(deviations), 0.8) / 1.5 or deviations.std() or 1e-12
    return (1 + (deviations / scale) ** 2 / FREEDOM) ** (-(FREEDOM + 1) / 2) / scale


_BY_LINK = {SOFTMAX: _one_label, SIGMOID: _each_label, IDENTITY: _value}

"""Metrics, each giving its value and every row's influence on it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from fullcycle.stats.measure import Measure, average, mean, ratio
from fullcycle.tasks.links import MEDIAN, Link


@dataclass(frozen=True)
class Outcomes:
    """What happened on some rows. The matrices have a column for each output."""

    truth: np.ndarray
    scores: np.ndarray
    decided: np.ndarray
    loss: np.ndarray


@dataclass(frozen=True)
class Metric:
    measure: Callable[[Outcomes], Measure | None]
    """None where the rows cannot define it, as for an AUC on one class."""
    higher_is_better: bool = True
    bounds: tuple[float, float] = (0.0, 1.0)
    smooth: bool = False
    """Whether it moves with every score, and so tells close models apart."""
    power: int = 1
    root: int = 1
    """Its distance from perfect grows as this root of the sum of this power of the errors."""
    aim: Link | None = None
    """What training should minimise, where the task's own loss would mislead it."""

    @property
    def sign(self) -> int:
        return 1 if self.higher_is_better else -1


def _f1(truth: np.ndarray, decided: np.ndarray) -> Measure:
    return ratio(2 * (truth * decided).sum(axis=1), (truth + decided).sum(axis=1))


def _macro_f1(truth: np.ndarray, decided: np.ndarray) -> Measure | None:
    present = np.flatnonzero((truth + decided).any(axis=0))
    return average([_f1(truth[:, [k]], decided[:, [k]]) for k in present]) if len(present) else None


def _both_classes(positive: np.ndarray) -> np.ndarray:
    return np.hstack([1 - positive, positive])


def _auc(positive: np.ndarray, scores: np.ndarray) -> Measure:
    """DeLong's form: a row's placement is the share of the other class that it outranks."""
    _, level = np.unique(scores, return_inverse=True)
    ups, downs = np.bincount(level, positive), np.bincount(level, ~positive)
    downs_below = (np.cumsum(downs) - downs / 2) / downs.sum()
    ups_above = 1 - (np.cumsum(ups) - ups / 2) / ups.sum()
    placement = np.where(positive, downs_below[level], ups_above[level])
    value, share = float(placement[positive].mean()), positive.mean()
    return Measure(value, (placement - value) / np.where(positive, share, 1 - share))


def _macro_auc(seen: Outcomes) -> Measure | None:
    mixed = np.flatnonzero(np.ptp(seen.truth, axis=0))
    each = [_auc(seen.truth[:, k] > 0, seen.scores[:, k]) for k in mixed]
    return average(each) if each else None


def _rmse(seen: Outcomes) -> Measure:
    squared = mean(seen.loss)
    root = float(np.sqrt(squared.value))
    return Measure(root, squared.influence / (2 * root or 1))


def _r2(seen: Outcomes) -> Measure | None:
    spread = (seen.truth[:, 0] - seen.truth.mean()) ** 2
    unexplained = ratio(seen.loss, spread)
    return Measure(1 - unexplained.value, -unexplained.influence) if spread.any() else None


def _cost(measure: Callable[[Outcomes], Measure]) -> Metric:
    return Metric(measure, higher_is_better=False, bounds=(0.0, np.inf), smooth=True)


ACCURACY = Metric(lambda seen: mean((seen.truth == seen.decided).all(axis=1)))
PRECISION = Metric(lambda seen: ratio((seen.truth * seen.decided).sum(1), seen.decided.sum(1)))
RECALL = Metric(lambda seen: ratio((seen.truth * seen.decided).sum(1), seen.truth.sum(1)))
F1 = Metric(lambda seen: _f1(seen.truth, seen.decided))
MACRO_F1 = Metric(lambda seen: _macro_f1(seen.truth, seen.decided))
TWO_CLASS_MACRO_F1 = Metric(
    lambda seen: _macro_f1(_both_classes(seen.truth), _both_classes(seen.decided))
)
ROC_AUC = Metric(_macro_auc, smooth=True)
LOG_LOSS = _cost(lambda seen: mean(seen.loss))
RMSE = replace(_cost(_rmse), power=2, root=2)
MAE = replace(_cost(lambda seen: mean(np.abs(seen.truth - seen.scores)[:, 0])), aim=MEDIAN)
R2 = Metric(_r2, bounds=(-np.inf, 1.0), smooth=True, power=2)

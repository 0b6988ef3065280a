"""Chooses, on held-out rows, how scores become decisions."""

import numpy as np

from fullcycle.errors import FullcycleError
from fullcycle.params.train import Threshold

# How much the model's own probabilities count beside the labels. It steadies rare classes.
SMOOTHING = 0.5


def precision_recall(truth: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, ...]:
    """For each distinct score, highest first: a threshold, true positives and rows flagged."""
    order = np.argsort(-scores, kind="stable")
    ranked = scores[order]
    ends = np.flatnonzero(np.diff(ranked, append=-np.inf))
    # Halfway to the next score, so that rounding cannot move a row across.
    thresholds = (ranked[ends] + np.append(ranked[ends[:-1] + 1], 0)) / 2
    return thresholds, np.cumsum(truth[order], dtype=np.float64)[ends], ends + 1.0


def choose_threshold(truth: np.ndarray, scores: np.ndarray, metric: str, rule: Threshold) -> float:
    """For one output. `metric` is `f1` for each label of a multi-label task."""
    if rule.false_positive_cost or rule.false_negative_cost:
        alarm, miss = rule.false_positive_cost or 1, rule.false_negative_cost or 1
        return alarm / (alarm + miss)
    if rule.min_precision is not None or rule.min_recall is not None:
        return _meet_floors(truth, scores, rule) if truth.any() else 0.5
    if metric not in ("f1", "macro_f1"):
        return 0.5
    soft = (1 - SMOOTHING) * truth + SMOOTHING * scores
    thresholds, hits, flagged = precision_recall(soft, scores)
    gain = 2 * hits / (flagged + hits[-1])
    if metric == "macro_f1":
        negatives, passed = len(truth) - hits[-1], len(truth) - flagged
        gain += 2 * (negatives - (flagged - hits)) / np.maximum(passed + negatives, 1e-9)
    return float(thresholds[gain.argmax()])


def _meet_floors(truth: np.ndarray, scores: np.ndarray, rule: Threshold) -> float:
    thresholds, hits, flagged = precision_recall(truth, scores)
    precision, recall = hits / flagged, hits / hits[-1]
    recalls = recall >= (rule.min_recall or 0)
    allowed = recalls & (precision >= (rule.min_precision or 0))
    if not allowed.any():
        raise FullcycleError(
            f"train.threshold.min_precision: no threshold reaches {rule.min_precision} on dev "
            f"rows; the most is {precision[recalls].max():.3f}. Lower it, or improve the model."
        )
    aim = precision if rule.min_precision is None else recall
    return float(thresholds[np.where(allowed, aim, -1).argmax()])

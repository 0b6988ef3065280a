"""Metrics with intervals, and the curves that go with them."""

import numpy as np

from fullcycle.reports.evaluate import Confusion, EvaluateReport, Line, Spread
from fullcycle.stats.estimate import Estimate
from fullcycle.stats.intervals import interval
from fullcycle.tasks import Task
from fullcycle.tasks.thresholds import precision_recall

CURVE_POINTS = 100
CALIBRATION_BANDS = 10
MOST_CONFUSED_CLASSES = 100
MOST_RESIDUAL_BANDS, LEAST_BAND_ROWS = 20, 40
PERCENTILES = 5, 25, 50, 75, 95


def estimates(
    task: Task,
    truth: np.ndarray,
    scores: np.ndarray,
    units: np.ndarray | None = None,
    confidence: float = 0.95,
) -> dict[str, Estimate]:
    """Every metric of the task that these rows can define."""
    outcomes = task.outcomes(truth, scores)
    return {
        name: interval(measure, units, metric.bounds, confidence)
        for name, metric in task.metrics.items()
        if (measure := metric.measure(outcomes))
    }


def evaluate(
    task: Task,
    metric: str,
    truth: np.ndarray,
    scores: np.ndarray,
    baseline: np.ndarray,
    units: np.ndarray,
    confidence: float,
) -> EvaluateReport:
    found = estimates(task, truth, scores, units, confidence)
    has_curve = task.cutoffs and truth.any()
    return EvaluateReport(
        metric=metric,
        rows=len(truth),
        test={name: estimate.value for name, estimate in found.items()},
        confidence=confidence,
        intervals=found,
        baseline={name: task.score(name, truth, baseline) or 0.0 for name in found},
        calibration=calibration(truth.ravel(), scores.ravel()),
        loss_concentration=_concentration(task.loss(truth, scores)),
        precision_recall=_precision_recall(truth.ravel(), scores.ravel()) if has_curve else None,
        confusion=_confusion(task, truth, scores),
        residuals=residuals(truth.ravel(), scores.ravel()) if "mae" in found else [],
    )


def calibration(truth: np.ndarray, scores: np.ndarray) -> Line:
    """Bands are of equal width, since most scores of a many-class task lie near zero."""
    low, high = np.quantile(scores, [0.001, 0.999])
    edges = np.linspace(low, high, CALIBRATION_BANDS + 1)[1:-1]
    band = np.searchsorted(edges, scores)
    counts = np.bincount(band)
    x, y = (np.bincount(band, each)[counts > 0] / counts[counts > 0] for each in (scores, truth))
    return Line(x=x.tolist(), y=y.tolist())


def residuals(truth: np.ndarray, scores: np.ndarray) -> list[Spread]:
    """Bands hold equal numbers of rows, as far as tied predictions allow."""
    count = np.clip(len(scores) // LEAST_BAND_ROWS, 1, MOST_RESIDUAL_BANDS)
    band = np.searchsorted(np.quantile(scores, np.arange(1, count) / count), scores)
    misses, found = truth - scores, []
    for inside in (band == each for each in np.unique(band)):
        levels = dict(zip(PERCENTILES, np.percentile(misses[inside], PERCENTILES), strict=True))
        found.append(Spread(predicted=np.median(scores[inside]), percentiles=levels))
    return found


def _concentration(loss: np.ndarray) -> Line:
    shares = np.cumsum(np.sort(loss)[::-1]) / (loss.sum() or 1)
    return _thinned(np.arange(len(loss) + 1) / len(loss), np.append(0, shares))


def _precision_recall(truth: np.ndarray, scores: np.ndarray) -> Line:
    _, hits, flagged = precision_recall(truth, scores)
    return _thinned(hits / hits[-1], hits / flagged)


def _thinned(x: np.ndarray, y: np.ndarray) -> Line:
    kept = np.unique(np.searchsorted(x, np.linspace(x[0], x[-1], CURVE_POINTS + 1)))
    return Line(x=x[kept].round(5).tolist(), y=y[kept].round(5).tolist())


def _confusion(task: Task, truth: np.ndarray, scores: np.ndarray) -> Confusion | None:
    classes = task.stratum_names
    if not 1 < len(classes) <= MOST_CONFUSED_CLASSES:
        return None
    cells = task.strata(truth) * len(classes) + task.strata(task.decide(scores))
    counts = np.bincount(cells, minlength=len(classes) ** 2).reshape(len(classes), -1)
    return Confusion(classes=classes, counts=counts.tolist())

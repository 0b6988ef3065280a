"""Estimates a metric without labels, by drawing the labels that the scores imply.

The scores are first corrected wherever the reference shows them to be off: for each bin of each
column, as far as the evidence goes. The estimate assumes that labels still follow from inputs as
they did in the reference, so it cannot see concept drift.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from fullcycle.stats.estimate import Estimate
from fullcycle.storage import Record
from fullcycle.tasks import Task
from fullcycle.tasks.links import IDENTITY, SIGMOID, SOFTMAX

Codes = Mapping[str, np.ndarray]
DRAWS = 32
_QUANTILES = 200
_NEWTON_STEPS = 5


@dataclass(frozen=True)
class _Noise:
    """How truth scatters about the scores, for one link. `tilt` is the correction."""

    expected: Callable[[np.ndarray, np.ndarray], np.ndarray]
    """From the scores and the tilt: probabilities, or the size of the error."""
    surprise: Callable[[np.ndarray, np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]
    """From truth, scores and what was expected: the likelihood's slope and curvature."""
    draw: Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray], np.ndarray]
    """Truth, from scores, what is expected, uniform numbers, and the quantiles of errors."""


def _class_surprise(
    truth: np.ndarray, scores: np.ndarray, chances: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    return truth - chances, chances * (1 - chances)


def _size_surprise(
    truth: np.ndarray, scores: np.ndarray, size: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    relative = np.abs(truth - scores) / size
    return np.minimum(relative / (relative.mean() or 1), 10) - 1, np.ones_like(size)


def _one_class(chances: np.ndarray, uniform: np.ndarray) -> np.ndarray:
    drawn = (chances.cumsum(axis=1)[:, :-1] < uniform[:, :1]).sum(axis=1)
    return drawn[:, None] == np.arange(chances.shape[1])


_NOISES = {
    SIGMOID: _Noise(
        lambda scores, tilt: SIGMOID.activate(SIGMOID.invert(scores) + tilt),
        _class_surprise,
        lambda scores, chances, uniform, errors: uniform < chances,
    ),
    SOFTMAX: _Noise(
        lambda scores, tilt: SOFTMAX.activate(SOFTMAX.invert(scores) + tilt),
        _class_surprise,
        lambda scores, chances, uniform, errors: _one_class(chances, uniform),
    ),
    IDENTITY: _Noise(
        lambda scores, tilt: np.exp(tilt),
        _size_surprise,
        lambda scores, size, uniform, errors: (
            scores + size * errors[(uniform * len(errors)).astype(int)]
        ),
    ),
}


class Estimator(Record):
    tilts: dict[str, list[list[float]]] = {}
    """For each column that needs one: a correction for each bin and output."""
    errors: list[float] = []
    """Evenly spaced samples of the errors, relative to their expected size."""
    offset: float = 0.0
    """What the estimate missed the reference's own metric by."""
    doubt: float = 0.0
    """The standard error of the reference's own metric."""

    @classmethod
    def fit(
        cls,
        task: Task,
        metric: str,
        truth: np.ndarray,
        scores: np.ndarray,
        codes: Codes,
        bins: Mapping[str, int],
    ) -> Self:
        self, noise, tilt = cls(), _NOISES[task.link], np.zeros_like(scores)
        for name, own in codes.items():
            if (step := _correction(noise, truth, scores, tilt, own, bins[name])).any():
                self.tilts[name], tilt = step.round(4).tolist(), tilt + step[own]
        errors = np.sort(((truth - scores) / np.maximum(noise.expected(scores, tilt), 1e-9))[:, 0])
        parts = np.array_split(errors, min(_QUANTILES, len(errors)))
        self.errors = [float(np.sign(part.mean()) * np.sqrt((part**2).mean())) for part in parts]
        measured = task.measure(metric, truth, scores)
        expected = self.estimate(task, metric, scores, codes)
        if measured and expected:
            self.doubt = measured.standard_error()[0]
            self.offset = float(_shrunk(measured.value - expected.value, self.doubt))
        return self

    def estimate(
        self, task: Task, metric: str, scores: np.ndarray, codes: Codes
    ) -> Estimate | None:
        """The interval is for what these very rows will score, with 95% confidence."""
        noise, tilt = _NOISES[task.link], np.zeros_like(scores)
        for name in [name for name in self.tilts if name in codes]:
            tilt += np.array(self.tilts[name])[codes[name]]
        expected, errors = noise.expected(scores, tilt), np.array(self.errors)
        random = np.random.default_rng(0)
        # Each row meets every stratum of the uniform once, so the mean has almost no noise.
        strata = random.permuted(np.tile(np.arange(DRAWS)[:, None], len(scores)), axis=0)
        start, found = random.random(scores.shape), []
        for stratum in strata:
            drawn = noise.draw(scores, expected, (start + stratum[:, None] / DRAWS) % 1, errors)
            found.append(task.score(metric, drawn.astype(np.float64), scores))
        if len(values := [value for value in found if value is not None]) < DRAWS / 2:
            return None
        centre, reach = np.mean(values) + self.offset, 2.04 * np.hypot(np.std(values), self.doubt)
        value, low, high = np.clip(
            [centre, centre - reach, centre + reach], *task.metric(metric).bounds
        )
        return Estimate(value=value, low=low, high=high)


def _correction(
    noise: _Noise,
    truth: np.ndarray,
    scores: np.ndarray,
    tilt: np.ndarray,
    codes: np.ndarray,
    bins: int,
) -> np.ndarray:
    """A tilt for each bin by Newton's method, shrunk unless the bins differ beyond chance."""
    step, prior = np.zeros((bins, scores.shape[1])), None
    for _ in range(_NEWTON_STEPS):
        slope, curvature = (
            np.array([np.bincount(codes, output, bins) for output in each.T]).T
            for each in noise.surprise(truth, scores, noise.expected(scores, tilt + step[codes]))
        )
        if prior is None:
            excess = ((slope**2 - curvature) / (curvature + 1)).sum(axis=0)
            excess -= np.sqrt(2 * (curvature > 0).sum(axis=0))
            prior = np.maximum(excess, 0) / (curvature + 1).sum(axis=0)
        if not prior.any():
            break
        step += np.clip((slope * prior - step) / (1 + prior * curvature), -0.7, 0.7)
    return step


def _shrunk(miss: float, error: float) -> float:
    return miss * max(0, 1 - (error / miss) ** 2) if miss else 0

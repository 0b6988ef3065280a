"""Ridge regression with a Gaussian kernel: a smooth fit from likeness to landmark rows.

Classes are fitted by squared error too, and calibration scales the outputs into logits.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import onnx
from scipy import linalg

from fullcycle.training.design import Design, OneHot
from fullcycle.training.graph import Graph
from fullcycle.training.problem import Examples, Learner, Model, Problem
from fullcycle.training.threads import one_thread

LANDMARKS = {"fast": 500, "balanced": 1_000, "best": 2_000}
SHARPNESSES = (0.25, 1.0, 3.0)
STRENGTHS = (0.01, 0.1, 1.0, 10.0)
# In standard deviations. One far-out value would otherwise make a row unlike all others.
FARTHEST = 3.0
CHUNK_ROWS = 4_096


@dataclass(frozen=True)
class Likeness:
    """How like each landmark a row is, from 0 to 1."""

    feed: OneHot
    landmarks: np.ndarray
    sharpness: float

    def chunks(self, examples: Examples) -> Iterator[tuple[Examples, np.ndarray]]:
        for start in range(0, examples.rows, CHUNK_ROWS):
            part = examples.take(examples.index[start : start + CHUNK_ROWS])
            yield part, self.of(points(self.feed, part))

    def of(self, rows: np.ndarray) -> np.ndarray:
        weights, offsets = self._affine
        return np.exp(rows @ weights + offsets - self._scale * (rows**2).sum(axis=1)[:, None])

    def build(self, graph: Graph) -> str:
        weights, offsets = self._affine
        rows = graph.op("Clip", *self.feed.build(graph), -FARTHEST, FARTHEST)
        lengths = graph.op("Mul", graph.op("ReduceSumSquare", rows, [1]), -self._scale)
        return graph.op("Exp", graph.op("Add", graph.op("Gemm", rows, weights, offsets), lengths))

    @property
    def _scale(self) -> float:
        return self.sharpness / (2 * float(self.landmarks.var(axis=0).sum()) or 1)

    @property
    def _affine(self) -> tuple[np.ndarray, np.ndarray]:
        return 2 * self._scale * self.landmarks.T, -self._scale * (self.landmarks**2).sum(axis=1)


def points(feed: OneHot, examples: Examples) -> np.ndarray:
    return feed.arrays(examples)[0].clip(-FARTHEST, FARTHEST).astype(np.float64)


@dataclass
class KernelModel(Model):
    likeness: Likeness
    weights: np.ndarray
    bias: np.ndarray
    strength: float

    def raw(self, examples: Examples) -> np.ndarray:
        with one_thread():
            parts = [alike @ self.weights for _, alike in self.likeness.chunks(examples)]
        return np.vstack(parts) + self.bias

    def export(self) -> onnx.ModelProto:
        graph = Graph()
        return graph.finish(graph.op("Gemm", self.likeness.build(graph), self.weights, self.bias))


@dataclass(frozen=True)
class KernelRidge(Learner):
    complexity: ClassVar = 3

    @property
    def takes_one_core(self) -> bool:
        return True

    def fit(
        self, train: Examples, dev: Examples | None, earlier: Sequence[KernelModel] = ()
    ) -> KernelModel:
        with one_thread():  # or the last bits would depend on the number of cores
            return self._best(train, dev, earlier)

    def _best(
        self, train: Examples, dev: Examples | None, earlier: Sequence[KernelModel]
    ) -> KernelModel:
        settings = self.problem.settings
        feed = OneHot(Design.plain(self.problem, train))
        landmarks = points(feed, train.sample(LANDMARKS[settings.effort]))
        sharpness = earlier[0].likeness.sharpness if earlier else settings.kernel.sharpness
        strength = earlier[0].strength if earlier else settings.kernel.strength
        best, least = [], []
        for each in [sharpness] if sharpness else SHARPNESSES:
            likeness = Likeness(feed, landmarks, each)
            models = list(_solutions(likeness, train, [strength] if strength else STRENGTHS))
            if dev is None or earlier:
                return models[0]
            errors = sum(
                np.array([((alike @ m.weights + m.bias - part.goal) ** 2).sum() for m in models])
                for part, alike in likeness.chunks(dev)
            )
            best.append(models[np.argmin(errors)])
            least.append(np.min(errors))
        return best[np.argmin(least)]


def _solutions(
    likeness: Likeness, train: Examples, strengths: Sequence[float]
) -> Iterator[KernelModel]:
    """Nyström's approximation, which is exact when every row is a landmark."""
    count, bias = len(likeness.landmarks), train.goal.mean(axis=0, dtype=np.float64)
    products, aims = np.zeros((count, count)), np.zeros((count, len(bias)))
    for part, alike in likeness.chunks(train):
        products += alike.T @ alike
        aims += alike.T @ (part.goal - bias)
    # The small diagonal keeps weights small enough for the export's single precision.
    penalty = likeness.of(likeness.landmarks) + 1e-3 * np.eye(count)
    for strength in strengths:
        factor = linalg.cho_factor(products + strength * penalty, check_finite=False)
        yield KernelModel(likeness, linalg.cho_solve(factor, aims), bias, strength)


def learners(problem: Problem) -> list[Learner]:
    return [KernelRidge("kernel", problem)]

"""What every task does.

Truth, scores and decisions are all matrices with a row for each example and a column for each
of the task's outputs, so the code around a task need not know which one it has.
"""

from abc import abstractmethod
from typing import ClassVar, Self

import numpy as np
import polars as pl

from fullcycle.errors import FullcycleError, require_known
from fullcycle.params.train import Threshold
from fullcycle.stats.measure import Measure, mean
from fullcycle.storage import Record
from fullcycle.tasks.links import Link
from fullcycle.tasks.metrics import Metric, Outcomes


class Task(Record):
    name: str
    targets: list[str]
    """The columns that hold the labels."""

    link: ClassVar[Link]
    metrics: ClassVar[dict[str, Metric]]
    error_name: ClassVar[str]
    """What the mean of `errors` is called."""

    @property
    @abstractmethod
    def outputs(self) -> list[str]:
        """A name for each column of the matrices."""

    @abstractmethod
    def encode(self, rows: pl.DataFrame) -> np.ndarray:
        """The truth of labelled rows."""

    @abstractmethod
    def decide(self, scores: np.ndarray) -> np.ndarray:
        """The answers, encoded as the truth is."""

    @abstractmethod
    def decode(self, encoded: np.ndarray) -> pl.Series:
        """Truth or decisions, in the user's own values."""

    @abstractmethod
    def errors(self, truth: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """How wrong each answer is, in terms that a person would count."""

    @abstractmethod
    def default_metric(self, truth: np.ndarray) -> str:
        """The metric that suits these labels."""

    def tuned(self, truth: np.ndarray, scores: np.ndarray, metric: str, rule: Threshold) -> Self:
        """A copy whose decisions suit the metric, or the user's rule, on these held-out rows."""
        if rule != Threshold():
            raise FullcycleError(
                f"train.threshold: a {self.name} task has no threshold. Remove the setting."
            )
        return self

    @property
    def cutoffs(self) -> list[float]:
        """The threshold of each output, for a task that decides by thresholds."""
        return []

    def probabilities(self, scores: np.ndarray) -> dict[str, np.ndarray]:
        """Each class's probabilities, for a task that has classes."""
        return {}

    def knows(self, labels: pl.Series) -> np.ndarray:
        """Which of these labels it could have predicted."""
        return labels.is_not_null().to_numpy()

    def strata(self, truth: np.ndarray) -> np.ndarray:
        """A class number for each row, by which splits and samples are balanced."""
        return np.zeros(len(truth), dtype=np.int64)

    @property
    def stratum_names(self) -> list[str]:
        return ["all"]

    def loss(self, truth: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return self.link.loss(truth, scores)

    def metric(self, name: str) -> Metric:
        require_known(name, list(self.metrics), f"{self.name} metric", "scope.metric")
        return self.metrics[name]

    def outcomes(self, truth: np.ndarray, scores: np.ndarray) -> Outcomes:
        return Outcomes(truth, scores, self.decide(scores), self.loss(truth, scores))

    def measure(self, name: str, truth: np.ndarray, scores: np.ndarray) -> Measure | None:
        return self.metric(name).measure(self.outcomes(truth, scores))

    def score(self, name: str, truth: np.ndarray, scores: np.ndarray) -> float | None:
        found = self.measure(name, truth, scores)
        return found.value if found else None

    def cost(self, name: str, truth: np.ndarray, scores: np.ndarray) -> Measure:
        """What models are compared by, lower being better.

        It is the metric's distance from perfect. A metric that counts decisions is too coarse
        to tell close models apart, so the loss stands in for it.
        """
        metric = self.metric(name)
        found = self.measure(name, truth, scores) if metric.smooth else None
        if found is None:
            return mean(self.loss(truth, scores))
        return Measure(1 - found.value, -found.influence) if metric.higher_is_better else found

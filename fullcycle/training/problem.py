"""What model families are given, and what they give back."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import onnx
from scipy import sparse

from fullcycle import spool
from fullcycle.inputs import Input, Views
from fullcycle.inputs.fields import spread
from fullcycle.inputs.runtime import Ragged
from fullcycle.params.train import Train
from fullcycle.reports.train import Curve
from fullcycle.tasks import Task
from fullcycle.tasks.links import IDENTITY, Link

PART_ROWS = 2**16


@dataclass(frozen=True)
class Examples(Mapping[str, Any]):
    """Some rows of a pool that was encoded once. Maps the name of a view to its array."""

    views: Views
    pool_goal: np.ndarray
    index: np.ndarray

    def __getitem__(self, name: str) -> Any:
        spool.release()
        view = self.views[name]
        if isinstance(view, Ragged):
            view = self.views[name] = sparse.csr_matrix(
                view[:3], (len(view.indptr) - 1, view.width)
            )
        return view[self.index]

    def __iter__(self) -> Iterator[str]:
        return iter(self.views.makers)

    def __contains__(self, name: object) -> bool:
        return name in self.views.makers

    def __len__(self) -> int:
        return len(self.views.makers)

    @property
    def rows(self) -> int:
        return len(self.index)

    @property
    def goal(self) -> np.ndarray:
        """What a learner aims at: the truth, standardised if it is a number."""
        return self.pool_goal[self.index]

    def take(self, index: np.ndarray) -> Examples:
        """Other rows of the same pool."""
        return replace(self, index=index)

    def mapped(self, function: Callable[[Examples], list[np.ndarray]]) -> list[np.ndarray]:
        """The function's arrays for all rows, made in parts so that its own copies stay small."""
        if self.rows <= PART_ROWS:
            return function(self)
        whole: list[np.ndarray] = []
        for start in range(0, self.rows, PART_ROWS):
            made = function(self.take(self.index[start : start + PART_ROWS]))
            whole = whole or [np.empty((self.rows, *each.shape[1:]), each.dtype) for each in made]
            for array, part in zip(whole, made, strict=True):
                array[start : start + PART_ROWS] = part
        return whole

    def sample(self, most: int) -> Examples:
        if self.rows <= most:
            return self
        return self.take(np.sort(np.random.default_rng(0).choice(self.index, most, replace=False)))


@dataclass(frozen=True)
class Problem:
    task: Task
    input: Input
    metric: str
    settings: Train
    home: Path
    truth: np.ndarray
    """Of every row in the pool."""
    views: Views
    rows: int
    """How many rows of the pool are real. Augmented ones come after them."""
    notes: list[str] = field(default_factory=list)
    """What the families have to tell the user."""

    @property
    def link(self) -> Link:
        return self.task.link

    @property
    def aim(self) -> Link:
        """The link whose loss suits the metric best."""
        return self.task.metric(self.metric).aim or self.link

    @property
    def outputs(self) -> int:
        return self.truth.shape[1]

    @cached_property
    def scaling(self) -> tuple[float, float]:
        """The shift and scale between goal and truth."""
        real = self.truth[: self.rows]
        return (float(real.mean()), spread(real)) if self.link is IDENTITY else (0, 1)

    @cached_property
    def trivial_loss(self) -> float:
        """For each output, of giving every row the mean goal."""
        goal = self.examples().sample(10_000).goal
        return float(self.aim.loss(goal, goal.mean(axis=0, keepdims=True)).mean())

    def examples(self) -> Examples:
        shift, scale = self.scaling
        goal = ((self.truth - shift) / scale).astype(np.float32)
        return Examples(self.views, goal, np.arange(self.rows))

    def scores(self, raw: np.ndarray) -> np.ndarray:
        shift, scale = self.scaling
        return self.link.activate(raw.astype(np.float64) * scale + shift)


@dataclass
class Model(ABC):
    """A fitted model."""

    curve: Curve | None = field(default=None, kw_only=True)
    findings: list[str] = field(default_factory=list, kw_only=True)

    @abstractmethod
    def raw(self, examples: Examples) -> np.ndarray:
        """Outputs before the link, as the training library itself computes them."""

    @abstractmethod
    def export(self) -> onnx.ModelProto:
        """A graph from views to the same outputs."""


@dataclass(frozen=True)
class Learner(ABC):
    """One way to fit a model."""

    name: str
    problem: Problem

    complexity: ClassVar[int]
    """Among learners that are equal within noise, the lowest wins."""
    slow: ClassVar[bool] = False
    """Whether fitting it once for each fold would cost too much by default."""
    averages_folds: ClassVar[bool] = False
    """Whether the average of its folds is better than one fit on all rows."""

    @property
    def takes_one_core(self) -> bool:
        """Whether several of its fits should run side by side."""
        return False

    @abstractmethod
    def fit(self, train: Examples, dev: Examples | None, earlier: Sequence[Any] = ()) -> Model:
        """Fit on `train`, using `dev` to stop or tune.

        `earlier` holds this learner's models from other folds. It may reuse the first's choices.
        Without `dev` there is always one.
        """

    def settle(self, models: Sequence[Any]) -> None:  # noqa: B027
        """Make the folds' models agree on what each one chose for its own held-out rows."""

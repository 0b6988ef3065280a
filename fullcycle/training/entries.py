"""A learner's progress through the folds, and a team of learners as a candidate."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from fullcycle.stats.measure import Measure
from fullcycle.training.blend import Blend, fit_blend
from fullcycle.training.folds import Fold
from fullcycle.training.problem import Examples, Learner, Model, Problem


@dataclass(frozen=True)
class Recipe:
    """Augmented rows of the pool, and the real rows they came from."""

    name: str
    rows: np.ndarray
    origins: np.ndarray
    drops: bool = False
    """Whether the origins are left out instead."""

    def extend(self, real: np.ndarray) -> np.ndarray:
        """Add what was made from `real` rows, and nothing made from a held-out one."""
        if self.drops:
            return real[~np.isin(real, self.origins)]
        return np.concatenate([real, self.rows[np.isin(self.origins, real)]])


@dataclass(eq=False)
class Entry:
    learner: Learner
    recipe: Recipe | None = None
    models: list[Model] = field(default_factory=list)
    raws: list[np.ndarray] = field(default_factory=list)
    """Each model's outputs on the rows that it did not see."""
    seconds: float = 0.0
    """Spent on fits. It is only reported: no choice depends on it."""

    @property
    def name(self) -> str:
        return self.learner.name + (f" + {self.recipe.name}" if self.recipe else "")

    def training_rows(self, pool: Examples, real: np.ndarray) -> Examples:
        return pool.take(self.recipe.extend(real) if self.recipe else real)


@dataclass(frozen=True, eq=False)
class Candidate:
    """One entry or several, calibrated and judged on the held-out rows of some folds."""

    entries: list[Entry]
    blend: Blend
    held: np.ndarray
    scores: np.ndarray
    cost: Measure

    @classmethod
    def judge(
        cls, problem: Problem, pool: Examples, folds: Sequence[Fold], entries: list[Entry]
    ) -> Self:
        held = np.concatenate([fold.held for fold in folds])
        raws = [np.vstack(entry.raws[: len(folds)]) for entry in entries]
        blend = fit_blend(problem.aim, raws, pool.pool_goal[held])
        scores = problem.scores(blend(raws))
        cost = problem.task.cost(problem.metric, problem.truth[held], scores)
        return cls(entries, blend, held, scores, cost)

    @property
    def name(self) -> str:
        return self.entries[0].name if len(self.entries) == 1 else "average"

    @property
    def complexity(self) -> tuple[int, int]:
        return len(self.entries), max(entry.learner.complexity for entry in self.entries)

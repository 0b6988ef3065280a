"""Gradient-boosted trees, with LightGBM."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import lightgbm
import numpy as np
import onnx

from fullcycle.tasks.links import IDENTITY, MEDIAN, SIGMOID, SOFTMAX
from fullcycle.training.contrasts import Contrasts
from fullcycle.training.design import Design
from fullcycle.training.graph import Graph
from fullcycle.training.problem import Examples, Learner, Model, Problem
from fullcycle.training.trees import Trees

OBJECTIVES = {SIGMOID: "binary", SOFTMAX: "multiclass", IDENTITY: "regression", MEDIAN: "l1"}


@dataclass(frozen=True)
class Shape:
    leaves: int
    leaf_rows: int
    feature_share: float
    bins: int = 255
    depth: int = -1
    random_splits: bool = False
    pace: float = 1.0
    """Multiplies the learning rate. Weak trees need longer steps."""


# They are far apart on purpose: one of them suits the data, and their errors average out.
SHAPES = {
    "shallow": Shape(8, 5, 0.3, bins=1023, pace=1.5),
    "medium": Shape(24, 20, 0.5, bins=1023),
    "deep": Shape(64, 10, 0.8),
    "level": Shape(128, 3, 0.5, bins=511, depth=7),
    "random": Shape(48, 5, 1.0, random_splits=True, pace=2.0),
}
TRIED = {
    "fast": ["medium"],
    "balanced": ["shallow", "deep"],
    "best": ["shallow", "deep", "level", "random"],
}
# Fewer rows than this cannot fill a deep tree.
FEW_ROWS = 2_000
TRIED_ON_FEW_ROWS = TRIED | {"balanced": ["shallow"], "best": ["shallow", "random"]}
# As a share of the trivial loss. Separable classes would go on gaining less for ever.
LEAST_GAIN = 1e-4
LEARNING_RATES = {"fast": 0.15, "balanced": 0.08, "best": 0.05}
# Beyond this many rows times outputs, steps grow, so that the number of trees does not.
LARGE = 50_000
# On fewer values, LightGBM's threads mostly wait for each other: 20 times longer on a busy machine.
ONE_CORE_CELLS = 2_000_000
# Up to this many categories, a split tests one at a time, which overfits less than a set.
FEW_CATEGORIES = 64


@dataclass
class Boosted:
    booster: lightgbm.Booster
    rounds: int
    """How many of its rounds are used."""
    dev_losses: list[float]


@dataclass
class Boosters(Model):
    parts: list[Boosted]
    """One for all outputs, or one for each label."""
    rows: int
    contrasts: Contrasts

    def raw(self, examples: Examples) -> np.ndarray:
        dense = self.contrasts.matrix(examples)
        return np.column_stack(
            [
                each.booster.predict(dense, num_iteration=each.rounds, raw_score=True)
                for each in self.parts
            ]
        )

    def export(self) -> onnx.ModelProto:
        width = self.parts[0].booster.num_model_per_iteration()
        graph, trees = Graph(), Trees(width * len(self.parts))
        for at, each in enumerate(self.parts):
            trees.add_lightgbm(each.booster.model_to_string(each.rounds), range(at, at + width))
        return graph.finish(trees.build(graph, self.contrasts.build(graph)))


@dataclass(frozen=True)
class Boosting(Learner):
    shape: Shape

    complexity: ClassVar = 4
    averages_folds: ClassVar = True

    @property
    def takes_one_core(self) -> bool:
        return self.problem.rows * self.problem.views["dense"].shape[1] <= ONE_CORE_CELLS

    def fit(
        self, train: Examples, dev: Examples | None, earlier: Sequence[Boosters] = ()
    ) -> Boosters:
        options = self._options(train.rows)
        categories = [cell[0].position for cell in Design.plain(self.problem, train).cells]
        contrasts = earlier[0].contrasts if earlier else Contrasts.fit(self.problem, train)
        matrix = contrasts.matrix(train)
        data = lightgbm.Dataset(matrix, categorical_feature=categories, params=options)
        held = data.create_valid(contrasts.matrix(dev)) if dev is not None else None
        parts = []
        for at, labels in enumerate(self._labels(train)):
            data.set_label(labels)
            if dev is not None and held is not None:
                parts.append(self._stop_early(options, data, held.set_label(self._labels(dev)[at])))
                continue
            # More rows bear proportionally more trees.
            rounds = round(earlier[0].parts[at].rounds * train.rows / earlier[0].rows) or 1
            parts.append(Boosted(lightgbm.train(options, data, rounds), rounds, []))
        return Boosters(parts, train.rows, contrasts)

    def settle(self, models: Sequence[Boosters]) -> None:
        """One number of rounds for all folds. Each fold's own best would flatter its score."""
        for parts in zip(*(model.parts for model in models), strict=True):
            longest = max(len(each.dev_losses) for each in parts)
            padded = [np.pad(e.dev_losses, (0, longest - len(e.dev_losses)), "edge") for e in parts]
            for each in parts:
                each.rounds = 1 + int(np.sum(padded, axis=0).argmin())

    def _stop_early(
        self, options: dict[str, Any], data: lightgbm.Dataset, held: lightgbm.Dataset
    ) -> Boosted:
        history: dict[str, Any] = {}
        patience = max(round(2.5 / options["learning_rate"]), 10)
        callbacks: list[Any] = [
            lightgbm.early_stopping(
                patience, verbose=False, min_delta=LEAST_GAIN * self.problem.trivial_loss
            ),
            lightgbm.record_evaluation(history),
        ]
        most = self.problem.settings.boosting.rounds
        booster = lightgbm.train(
            options, data, most, [held], callbacks=callbacks, keep_training_booster=True
        )
        (losses,) = history["valid_0"].values()
        # The copy keeps every round, and lets go of the training data.
        return Boosted(
            lightgbm.Booster(model_str=booster.model_to_string(-1)), booster.best_iteration, losses
        )

    def _labels(self, examples: Examples) -> list[np.ndarray]:
        if self.problem.link is SOFTMAX:
            return [examples.goal.argmax(axis=1)]
        return list(np.ascontiguousarray(examples.goal.T))

    def _options(self, rows: int) -> dict[str, Any]:
        problem, shape, given = self.problem, self.shape, self.problem.settings.boosting
        haste = max(problem.rows * problem.outputs / LARGE, 1) ** 0.3
        rate = min(LEARNING_RATES[problem.settings.effort] * shape.pace * haste, 0.3)
        return {
            "objective": OBJECTIVES[problem.aim],
            "num_class": problem.outputs if problem.link is SOFTMAX else 1,
            "learning_rate": given.learning_rate or rate,
            "num_leaves": given.leaves or shape.leaves,
            "min_data_in_leaf": given.min_leaf_rows or int(np.clip(rows // 30, 2, shape.leaf_rows)),
            "feature_fraction_bynode": given.feature_share or shape.feature_share,
            "lambda_l2": given.l2,
            "max_depth": -1 if given.leaves else shape.depth,
            "max_bin": shape.bins,
            "extra_trees": shape.random_splits,
            "max_cat_to_onehot": FEW_CATEGORIES,
            "min_data_per_group": int(np.clip(rows // 30, 2, 100)),
            "num_threads": 1 if self.takes_one_core else 0,
            "seed": problem.settings.seed,
            "deterministic": True,
            "force_col_wise": True,
            "feature_pre_filter": False,
            "verbosity": -1,
        }


def learners(problem: Problem) -> list[Learner]:
    settings = problem.settings
    tried = TRIED_ON_FEW_ROWS if problem.rows < FEW_ROWS else TRIED
    names = ["medium"] if settings.boosting.leaves else tried[settings.effort]
    return [
        Boosting("boosting" + f" ({name})" * (len(names) > 1), problem, SHAPES[name])
        for name in names
    ]

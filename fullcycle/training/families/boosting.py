"""Gradient-boosted trees, with LightGBM."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import lightgbm
import numpy as np
import onnx

from fullcycle.tasks.links import IDENTITY, SIGMOID, SOFTMAX
from fullcycle.training.design import Design
from fullcycle.training.graph import Graph
from fullcycle.training.problem import Examples, Learner, Model, Problem
from fullcycle.training.trees import Trees

OBJECTIVES = {SIGMOID: "binary", SOFTMAX: "multiclass", IDENTITY: "regression"}
LEARNING_RATES = {"fast": 0.15, "balanced": 0.08, "best": 0.04}


@dataclass
class Boosters(Model):
    boosters: list[lightgbm.Booster]
    """One for all outputs, or one for each label."""
    rows: int

    def raw(self, examples: Examples) -> np.ndarray:
        dense = examples["dense"]
        return np.column_stack([each.predict(dense, raw_score=True) for each in self.boosters])

    def export(self) -> onnx.ModelProto:
        width = self.boosters[0].num_model_per_iteration()
        graph, trees = Graph(), Trees(width * len(self.boosters))
        for position, booster in enumerate(self.boosters):
            trees.add_lightgbm(booster.model_to_string(), range(position, position + width))
        return graph.finish(trees.build(graph, graph.view("dense")))


@dataclass(frozen=True)
class Boosting(Learner):
    shape: dict[str, Any]

    complexity: ClassVar = 3
    averages_folds: ClassVar = True

    def fit(
        self, train: Examples, dev: Examples | None, earlier: Sequence[Boosters] = ()
    ) -> Boosters:
        options = self._options(train.rows)
        categories = [cell[0].position for cell in Design.plain(self.problem, train).cells]
        data = lightgbm.Dataset(
            train["dense"], weight=train.weights, categorical_feature=categories, params=options
        )
        held = data.create_valid(dev["dense"]) if dev is not None else None
        boosters = []
        for position, labels in enumerate(self._labels(train)):
            data.set_label(labels)
            if dev is None or held is None:
                # More rows bear proportionally more trees.
                rounds = np.mean([m.boosters[position].num_trees() / m.rows for m in earlier])
                rounds *= train.rows / options.get("num_class", 1)
                boosters.append(lightgbm.train(options, data, max(round(rounds), 1)))
                continue
            held.set_label(self._labels(dev)[position])
            patience = max(round(2.5 / options["learning_rate"]), 10)
            stop = lightgbm.early_stopping(patience, verbose=False)
            most = self.problem.settings.boosting.rounds
            boosters.append(lightgbm.train(options, data, most, [held], callbacks=[stop]))
        return Boosters(boosters, train.rows)

    def _labels(self, examples: Examples) -> list[np.ndarray]:
        if self.problem.link is SOFTMAX:
            return [examples.goal.argmax(axis=1)]
        return list(np.ascontiguousarray(examples.goal.T))

    def _options(self, rows: int) -> dict[str, Any]:
        settings, link = self.problem.settings, self.problem.link
        chosen = settings.boosting
        options = {
            "objective": OBJECTIVES[link],
            "num_class": self.problem.outputs if link is SOFTMAX else 1,
            "learning_rate": LEARNING_RATES[settings.effort],
            "min_data_in_leaf": int(np.clip(rows // 30, 2, 20)),
            "min_data_per_group": int(np.clip(rows // 30, 2, 100)),
            "lambda_l2": chosen.l2,
            "seed": settings.seed,
            "deterministic": True,
            "force_col_wise": True,
            "feature_pre_filter": False,
            "verbosity": -1,
        }
        given = {
            "num_leaves": chosen.leaves,
            "learning_rate": chosen.learning_rate,
            "min_data_in_leaf": chosen.min_leaf_rows,
            "feature_fraction_bynode": chosen.feature_share,
        }
        return options | self.shape | {name: v for name, v in given.items() if v is not None}


def learners(problem: Problem) -> list[Learner]:
    shapes = {"boosting": {"num_leaves": 24, "feature_fraction_bynode": 0.5, "max_bin": 1023}}
    return [Boosting(name, problem, shape) for name, shape in shapes.items()]

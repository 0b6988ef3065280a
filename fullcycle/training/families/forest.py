"""A forest of extremely randomised trees."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import onnx
from sklearn.ensemble import ExtraTreesRegressor

from fullcycle.tasks.links import IDENTITY, Link
from fullcycle.training.graph import Graph
from fullcycle.training.inversion import build_raw, to_raw
from fullcycle.training.problem import Examples, Learner, Model, Problem
from fullcycle.training.trees import Trees

# Leaves grow with the data beyond this many rows, so that the trees do not.
ROWS_PER_LEAF_ROW = 5_000


@dataclass
class Forest(Model):
    estimator: ExtraTreesRegressor
    link: Link

    def raw(self, examples: Examples) -> np.ndarray:
        scores = self.estimator.predict(examples["dense"]).reshape(examples.rows, -1)
        return to_raw(self.link, scores)

    def export(self) -> onnx.ModelProto:
        graph, trees = Graph(), Trees(self.estimator.n_outputs_)
        for each in self.estimator.estimators_:
            trees.add_scikit(each.tree_, each.tree_.value[:, :, 0] / len(self.estimator))
        return graph.finish(build_raw(graph, self.link, trees.build(graph, graph.view("dense"))))


class ForestLearner(Learner):
    complexity: ClassVar = 5

    def fit(self, train: Examples, dev: Examples | None, earlier: Sequence[Any] = ()) -> Forest:
        settings, link, goal = self.problem.settings, self.problem.link, train.goal
        dense = train["dense"]
        # Squared error on indicator columns is the Gini criterion, so this serves every task.
        estimator = ExtraTreesRegressor(
            settings.forest.trees,
            min_samples_leaf=settings.forest.min_leaf_rows or 1 + train.rows // ROWS_PER_LEAF_ROW,
            max_features=0.7 if link is IDENTITY or dense.shape[1] < 30 else "sqrt",
            random_state=settings.seed,
            n_jobs=-1,
        ).fit(dense, goal if goal.shape[1] > 1 else goal[:, 0])
        # Threads would add the trees up in no fixed order.
        return Forest(estimator.set_params(n_jobs=1), link)


def learners(problem: Problem) -> list[Learner]:
    return [ForestLearner("forest", problem)]

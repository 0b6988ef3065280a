"""The user's own scikit-learn estimator or Keras builder, named as `module:name`."""

import inspect
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from typing import Any, ClassVar

import numpy as np
import onnx
from skl2onnx import to_onnx
from sklearn.base import BaseEstimator, clone

from fullcycle.data.address import resolve_callable
from fullcycle.errors import FullcycleError
from fullcycle.tasks.links import IDENTITY, SOFTMAX, Link
from fullcycle.training.design import Design, OneHot
from fullcycle.training.graph import FLOAT, OPSETS, Graph
from fullcycle.training.inversion import build_raw, to_raw
from fullcycle.training.problem import Examples, Learner, Model, Problem


@dataclass
class Fitted(Model):
    """The estimators' columns, side by side, times `placement` are the task's scores."""

    feed: OneHot
    estimators: list[Any]
    placement: np.ndarray
    link: Link
    example: np.ndarray

    def raw(self, examples: Examples) -> np.ndarray:
        (matrix,) = self.feed.arrays(examples)
        method = "predict" if self.link is IDENTITY else "predict_proba"
        columns = np.column_stack([getattr(each, method)(matrix) for each in self.estimators])
        return to_raw(self.link, columns @ self.placement)

    def export(self) -> onnx.ModelProto:
        graph = Graph()
        features = self.feed.build(graph)
        options = None if self.link is IDENTITY else {"zipmap": False}
        columns = []
        for each in self.estimators:
            converted = to_onnx(each, self.example, options=options, target_opset=OPSETS)
            output = graph.inline(converted, *features)[-1]
            columns.append(graph.op("Cast", output, to=FLOAT))
        scores = graph.op("MatMul", graph.join(columns), self.placement)
        return graph.finish(build_raw(graph, self.link, scores))


@dataclass(frozen=True)
class OwnEstimator(Learner):
    estimator: BaseEstimator

    complexity: ClassVar = 5

    def fit(self, train: Examples, dev: Examples | None, earlier: Sequence[Any] = ()) -> Fitted:
        link, goal = self.problem.link, train.goal
        feed = OneHot(Design.plain(self.problem, train))
        (matrix,) = feed.arrays(train)
        labels = [goal.argmax(axis=1)] if link is SOFTMAX else goal.T
        with _blaming(self.name):
            estimators = [
                self._fresh().fit(matrix, y if link is IDENTITY else y.astype(int)) for y in labels
            ]
        outputs = np.eye(self.problem.outputs)
        if link is IDENTITY:
            placement = outputs
        elif link is SOFTMAX:
            placement = outputs[estimators[0].classes_]
        else:
            placement = np.vstack(
                [np.outer(e.classes_, outputs[k]) for k, e in enumerate(estimators)]
            )
        return Fitted(feed, estimators, placement, link, matrix[:1])

    def _fresh(self) -> Any:
        estimator = clone(self.estimator)
        unseeded = [
            k for k, v in estimator.get_params().items() if k.endswith("random_state") and v is None
        ]
        return estimator.set_params(**dict.fromkeys(unseeded, self.problem.settings.seed))


def own_learner(reference: str, problem: Problem) -> Learner:
    found: Any = resolve_callable(reference, problem.home)
    if not isinstance(found, BaseEstimator):
        parameters = inspect.signature(found).parameters.values()
        if sum(p.default is p.empty and p.kind is p.POSITIONAL_OR_KEYWORD for p in parameters) == 2:
            networks = import_module("fullcycle.training.networks.own")
            return networks.OwnNetwork(reference, problem, problem.settings.mlp, found)
        with _blaming(reference):
            found = found()
    needed = "predict" if problem.link is IDENTITY else "predict_proba"
    if not (isinstance(found, BaseEstimator) and hasattr(found, needed)):
        raise FullcycleError(
            f"train.models: {reference} must give a scikit-learn estimator with `{needed}`, or be "
            "a Keras builder that takes (input_shape, outputs)."
        )
    return OwnEstimator(reference, problem, found)


@contextmanager
def _blaming(reference: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise FullcycleError(f"train.models: {reference} failed: {error!r}. Mend it.") from error

"""Linear and logistic regression, with the penalty chosen on dev rows."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from joblib import Parallel, delayed
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Lasso, LogisticRegression, Ridge

from fullcycle.inputs.table import Table
from fullcycle.params.train import Linear
from fullcycle.tasks.links import IDENTITY, SIGMOID, SOFTMAX, Link
from fullcycle.training.design import Design
from fullcycle.training.families.baseline import prior
from fullcycle.training.families.linear_model import Features, LinearModel
from fullcycle.training.problem import Examples, Learner, Problem
from fullcycle.training.threads import one_thread

STRENGTH_STEP = 5.0
STRENGTH_LIMITS = (1e-3, 1e5)
# The penalty is tuned on at most this many rows, and of a multi-label task, outputs.
TUNING_ROWS, TUNING_OUTPUTS = 50_000, 4


@dataclass(frozen=True)
class LinearLearner(Learner):
    options: Linear

    complexity: ClassVar = 2

    @property
    def link(self) -> Link:
        return self.problem.link

    def features(self, train: Examples) -> Features:
        terms = train.sample(1)["terms"].shape[1] if "terms" in train else 0
        return Features(Design.expanded(self.problem, train, self.options), terms)

    def fit(
        self, train: Examples, dev: Examples | None, earlier: Sequence[LinearModel] = ()
    ) -> LinearModel:
        features = self.features(train)
        strength = earlier[0].strength if earlier else self.options.strength
        if strength is None and dev is not None:
            strength = self._tune(features, train.sample(TUNING_ROWS), dev.sample(TUNING_ROWS))
        assert strength is not None
        weights, bias = self._solve(features.matrix(train), train.goal, strength)
        return LinearModel(features, weights, bias, strength)

    def _tune(self, features: Features, train: Examples, dev: Examples) -> float:
        """Walk from 1 towards a weaker or a stronger penalty for as long as dev rows gain."""
        link, outputs = self.link, self.problem.outputs
        used = slice(None, None, max(outputs // TUNING_OUTPUTS, 1) if link is SIGMOID else 1)
        matrix, dev_matrix = features.matrix(train), features.matrix(dev)

        def dev_loss(strength: float) -> float:
            weights, bias = self._solve(matrix, train.goal[:, used], strength)
            return link.loss(dev.goal[:, used], link.activate(dev_matrix @ weights + bias)).mean()

        best, least = 1.0, dev_loss(1.0)
        for step in (STRENGTH_STEP, 1 / STRENGTH_STEP):
            while STRENGTH_LIMITS[0] <= (strength := best * step) <= STRENGTH_LIMITS[1]:
                if (loss := dev_loss(strength)) > least * 0.999:
                    break
                best, least = strength, loss
            if best != 1.0:
                break
        return best

    def _solve(self, *arguments: Any) -> tuple[np.ndarray, ...]:
        # Dev rows judge the fit, whether or not the solver ran to its own tolerance.
        with one_thread(), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            # On text, the solvers that replace it take 5 to 100 times as long.
            warnings.filterwarnings("ignore", "The solver 'liblinear' was deprecated")
            return self._weights(*arguments)

    def _weights(self, matrix: Any, goal: np.ndarray, strength: float) -> tuple[np.ndarray, ...]:
        link = self.link
        weights, bias = np.zeros((matrix.shape[1], goal.shape[1])), prior(link, goal)
        if link is IDENTITY:
            fitted = self._estimator(matrix, goal, strength)
            return fitted.coef_.reshape(goal.shape[1], -1).T, bias * 0 + fitted.intercept_
        varied = np.flatnonzero(np.ptp(goal, axis=0))
        if link is SOFTMAX and len(varied):
            fitted = self._estimator(matrix, goal.argmax(axis=1), strength)
            # With two classes scikit-learn keeps only the second one's row.
            learnt = varied[-len(fitted.coef_) :]
            bias[:], bias[varied] = fitted.intercept_.min() - np.log(len(goal)) - 5, 0
            weights[:, learnt], bias[learnt] = fitted.coef_.T, fitted.intercept_
            return weights, bias
        threads = 1 if self.options.penalty == "l1" else -1  # liblinear shares one random stream
        fits = (delayed(self._estimator)(matrix, goal[:, k], strength) for k in varied)
        for output, fitted in zip(varied, Parallel(threads, prefer="threads")(fits), strict=True):
            weights[:, output], bias[output] = fitted.coef_.ravel(), np.ravel(fitted.intercept_)[0]
        return weights, bias

    def _estimator(self, matrix: Any, labels: np.ndarray, strength: float) -> Any:
        lasso, seed = self.options.penalty == "l1", self.problem.settings.seed
        if self.link is IDENTITY:
            estimator = Lasso(strength / len(labels)) if lasso else Ridge(strength)
        elif lasso:
            solver = "saga" if self.link is SOFTMAX else "liblinear"
            estimator = LogisticRegression(alpha=strength, l1_ratio=1, solver=solver, tol=1e-3)
        else:
            estimator = LogisticRegression(alpha=strength, max_iter=200)
        return estimator.set_params(random_state=seed).fit(matrix, labels)


@dataclass(frozen=True)
class LinearOnView(LinearLearner):
    """A head on features that something else has made."""

    view: str

    complexity: ClassVar = 3

    def features(self, train: Examples) -> Features:
        return Features(Design.plain(self.problem, train, self.view), terms=0)


class LeastSquares(LinearOnView):
    """Fits even classes by squared error, which suits far more features than rows.

    Calibration then scales its outputs into logits. It wins ties, since on few series it is a far
    steadier bet than weights on single steps.
    """

    complexity: ClassVar = 1

    @property
    def link(self) -> Link:
        return IDENTITY


@dataclass(frozen=True)
class Keywords(LinearLearner):
    """A few telling words, picked by an L1 penalty. It errs differently from TF-IDF."""

    words: int

    def features(self, train: Examples) -> Features:
        return Features(Design.plain(self.problem, train), self.words, presence=True)


def learners(problem: Problem) -> list[Learner]:
    options = problem.settings.linear
    found: list[Learner] = [LinearLearner("linear", problem, options)]
    table, thorough = problem.input.plain, problem.settings.effort != "fast"
    if isinstance(table, Table) and table.words and problem.link is SIGMOID and thorough:
        lasso = options.model_copy(update={"penalty": "l1"})
        found.insert(0, Keywords("linear (keywords)", problem, lasso, table.words))
    if problem.settings.effort == "best" and not options.buckets:
        bucketed = options.model_copy(update={"buckets": 16})
        found.append(LinearLearner("linear (bucketed)", problem, bucketed))
    if "convolutions" in problem.views.makers:
        found.append(LeastSquares("linear on convolutions", problem, options, "convolutions"))
    return found

import numpy as np
import pytest

from fullcycle.monitoring.estimation import Estimator
from fullcycle.tasks import Binary, Multiclass, Multilabel, Regression

NAMES = {"targets": ["y"], "classes": ["a", "b", "c"]}
TASKS = {
    "f1": Binary(targets=["y"], classes=["a", "b"]),
    "accuracy": Multiclass(**NAMES),
    "macro_f1": Multilabel(**NAMES),
    "rmse": Regression(targets=["y"]),
}


def draw(task, rows, hard_share, random):
    """In the hard group, the model's scores are less certain, or its errors larger."""
    hard = random.random(rows) < hard_share
    raw = random.normal(size=(rows, len(task.outputs))) * np.where(hard, 0.7, 3)[:, None]
    scores = task.link.activate(raw)
    truth = {
        "multiclass": task.decide(raw + random.gumbel(size=raw.shape)),
        "regression": raw + random.normal(size=raw.shape) * np.where(hard, 3, 1)[:, None],
    }.get(task.name, 1.0 * (random.random(raw.shape) < scores))
    return truth, scores, {"group": hard.astype(int)}


@pytest.mark.parametrize(("metric", "task"), TASKS.items())
def test_the_estimate_follows_a_shift_and_its_interval_covers(metric, task):
    random, covered = np.random.default_rng(0), []
    for _ in range(20):
        reference = draw(task, 3000, 0.2, random)
        estimator = Estimator.fit(task, metric, *reference, {"group": 2})
        truth, scores, codes = draw(task, 500, 0.8, random)
        found = estimator.estimate(task, metric, scores, codes)
        covered.append(found.low <= task.score(metric, truth, scores) <= found.high)
        assert not found.low <= task.score(metric, *reference[:2]) <= found.high
    assert sum(covered) >= 17


def test_scores_that_are_off_in_one_group_are_corrected():
    task, random = TASKS["f1"], np.random.default_rng(0)
    group, scores = random.integers(2, size=8000), random.uniform(0.6, 0.9, (8000, 1))
    truth = 1.0 * (random.random(scores.shape) < scores - 0.3 * group[:, None])
    estimator = Estimator.fit(task, "accuracy", truth, scores, {"group": group}, {"group": 2})
    found = estimator.estimate(task, "accuracy", scores[:1000], {"group": np.ones(1000, int)})
    assert found.value == pytest.approx(0.45, abs=0.04)

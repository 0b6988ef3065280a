import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn import metrics as sk

from fullcycle.analysis.evaluation import estimates
from fullcycle.stats.intervals import interval, p_above_zero
from fullcycle.stats.measure import mean
from fullcycle.tasks import Binary, Multiclass, Multilabel, Regression

BINARY = Binary(targets=["y"], classes=["no", "yes"])


def binary(rng, rows):
    scores = expit(rng.normal(-1, 1.5, (rows, 1))).round(2).clip(0.01, 0.99)
    return BINARY, (rng.random((rows, 1)) < scores) * 1.0, scores


def multiclass(rng, rows):
    scores = softmax(rng.normal(0, 1.5, (rows, 3)), axis=1)
    return Multiclass(targets=["y"], classes=list("abc")), rng.multinomial(1, scores) * 1.0, scores


def multilabel(rng, rows):
    scores = expit(rng.normal(-0.5, 2, (rows, 3)))
    return (
        Multilabel(targets=["y"], classes=list("abc")),
        (rng.random((rows, 3)) < scores) * 1.0,
        scores,
    )


def regression(rng, rows):
    scores = rng.normal(size=(rows, 1))
    return Regression(targets=["y"]), scores + rng.normal(0, 0.7, (rows, 1)), scores


def by_scikit_learn(task, truth, scores):
    if isinstance(task, Regression):
        functions = {
            "rmse": sk.root_mean_squared_error,
            "mae": sk.mean_absolute_error,
            "r2": sk.r2_score,
        }
        return {name: function(truth, scores) for name, function in functions.items()}
    decided = task.decide(scores)
    found = {
        "accuracy": sk.accuracy_score(truth, decided),
        "roc_auc": sk.roc_auc_score(truth, scores),
        "macro_f1": sk.f1_score(truth, decided, average="macro"),
    }
    if isinstance(task, Multiclass):
        return found | {"log_loss": sk.log_loss(truth, scores)}
    functions = {"f1": sk.f1_score, "precision": sk.precision_score, "recall": sk.recall_score}
    found["log_loss"] = sk.log_loss(truth.ravel(), scores.ravel())
    return found | {
        name: function(truth.ravel(), decided.ravel()) for name, function in functions.items()
    }


@pytest.mark.parametrize("draw", [binary, multiclass, multilabel, regression])
def test_metrics_agree_with_scikit_learn(draw):
    drawn = draw(np.random.default_rng(0), 500)
    ours = {name: each.value for name, each in estimates(*drawn).items()}
    assert ours == pytest.approx(by_scikit_learn(*drawn))


@pytest.mark.parametrize("draw", [binary, multiclass, multilabel, regression])
def test_intervals_hold_the_true_score(draw):
    rng = np.random.default_rng(0)
    true = estimates(*draw(rng, 200_000))
    trials = [estimates(*draw(rng, 200)) for _ in range(400)]
    for name in true:
        covered = np.mean(
            [each[name].low <= true[name].value <= each[name].high for each in trials]
        )
        assert 0.91 <= covered <= 0.985, name


def test_intervals_widen_for_rows_that_are_alike():
    rng, units = np.random.default_rng(0), np.arange(600) // 20
    found = [interval(mean(rng.normal(size=30)[units]), units) for _ in range(400)]
    assert np.mean([each.low <= 0 <= each.high for each in found]) > 0.92


def test_a_single_group_still_gets_an_interval():
    found = interval(mean(np.arange(100) % 2), np.zeros(100))
    assert found.high - found.low > 0.15


def test_a_paired_test_of_equal_models_errs_as_often_as_it_says():
    rng, alarms = np.random.default_rng(0), []
    for _ in range(600):
        _, truth, scores = binary(rng, 300)
        one, other = (
            BINARY.cost("roc_auc", truth, scores + rng.normal(0, 0.1, scores.shape).clip(-0.5, 0.5))
            for _ in "ab"
        )
        alarms.append(p_above_zero(one - other) < 0.05)
    assert 0.025 < np.mean(alarms) < 0.075

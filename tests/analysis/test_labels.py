"""Finding wrong labels, and classes that are confused."""

import numpy as np
from sklearn.datasets import load_digits
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.metrics import confusion_matrix, f1_score
from sklearn.model_selection import KFold, cross_val_predict

from fullcycle.analysis.confusions import most_confused
from fullcycle.analysis.labels import wrong_label_chances
from fullcycle.analysis.yardstick import Yardstick
from fullcycle.tasks import Binary, Multiclass, Multilabel, Regression

DIGITS = Multiclass(targets=["y"], classes=list("0123456789"))


def test_flipped_digits_are_found():
    rng, (pixels, digits) = np.random.default_rng(0), load_digits(return_X_y=True)
    flipped = rng.random(len(digits)) < 0.1
    given = (digits + flipped * rng.integers(1, 10, len(digits))) % 10
    forest, folds = ExtraTreesClassifier(50, random_state=0), KFold(4, shuffle=True, random_state=0)
    scores = cross_val_predict(forest, pixels, given, cv=folds, method="predict_proba")
    assert f1_score(flipped, wrong_label_chances(DIGITS, np.eye(10)[given], scores) > 0.5) > 0.92


def test_a_task_that_is_merely_hard_has_no_suspects_but_keeps_a_ranking():
    rng = np.random.default_rng(0)
    scores = 1 / (1 + np.exp(-rng.normal(0, 1.5, (4000, 1))))
    truth, task = rng.random((4000, 1)) < scores, Binary(targets=["y"], classes=["no", "yes"])
    chances = wrong_label_chances(task, truth.astype(float), scores)
    assert (chances > 0.5).sum() <= 2
    assert task.loss(truth, scores)[chances.argmax()] == task.loss(truth, scores).max()


def test_one_wrong_label_among_many_makes_a_row_suspect():
    rng = np.random.default_rng(0)
    logits, flipped = rng.normal(0, 12, (2000, 4)), rng.random((2000, 4)) < 0.02
    truth = (logits + rng.logistic(size=logits.shape) > 0) ^ flipped
    task = Multilabel(targets=["y"], classes=list("abcd"))
    chances = wrong_label_chances(task, truth.astype(float), 1 / (1 + np.exp(-logits / 2)))
    assert f1_score(flipped.any(axis=1), chances > 0.5) > 0.75


def test_swapped_values_are_found():
    rng, task = np.random.default_rng(0), Regression(targets=["y"])
    scores, swapped = rng.normal(0, 10, (3000, 1)), rng.random(3000) < 0.05
    clean = scores + rng.normal(0, 0.5, scores.shape)
    truth = np.where(swapped[:, None], rng.permutation(clean), clean)
    assert f1_score(swapped, wrong_label_chances(task, truth, scores) > 0.5) > 0.85
    assert (wrong_label_chances(task, clean, scores) > 0.5).sum() == 0


def test_the_most_confused_classes_agree_with_the_confusion_matrix():
    rng = np.random.default_rng(0)
    actual = rng.integers(0, 10, 2000)
    predicted = np.where(rng.random(2000) < 0.05, rng.integers(0, 10, 2000), actual)
    predicted[(actual == 4) & (rng.random(2000) < 0.3)] = 9
    judge = Yardstick(DIGITS, "accuracy", np.eye(10)[actual], np.arange(2000))
    worst = most_confused(judge, np.eye(10)[predicted])[0]
    count = confusion_matrix(actual, predicted)
    assert (worst.actual, worst.predicted, worst.rows) == ("4", "9", count[4, 9])
    assert round(worst.gain * 2000) == count[4, 9]


def test_a_class_that_the_model_has_not_learnt_is_not_suspected():
    actual = np.random.default_rng(0).integers(0, 9, 1000)
    scores = np.eye(10)[actual] * 0.95 + 0.005
    actual[:20] = 9
    assert wrong_label_chances(DIGITS, np.eye(10)[actual], scores).max() < 0.5

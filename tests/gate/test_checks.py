"""The gate's checks on arrays."""

import numpy as np
import polars as pl
import pytest
from scipy.special import expit

from fullcycle import FullcycleError
from fullcycle.release.gate import standards
from fullcycle.release.gate.comparison import beats_live, harms_no_group
from fullcycle.release.gate.exam import Exam
from fullcycle.release.gate.watched import slices_of, watched_columns, watched_conditions
from fullcycle.reports.validate import Finding, ValidateReport
from fullcycle.tasks import Binary, Regression

BINARY, NUMBER = Binary(targets=["y"], classes=["no", "yes"]), Regression(targets=["y"])
MARGIN, NEWER = 0.02, "learnt from newer data"


def exam(task, metric, truth, scores):
    return Exam(task, metric, truth[:, None] * 1.0, scores[:, None], np.arange(len(truth)))


def rivals(rng, rows, new_noise, live_noise=0.3):
    """Two classifiers that see the true log-odds through noise."""
    odds = rng.normal(-1, 2, rows)
    truth = rng.random(rows) < expit(odds)
    blurred = (expit(odds + rng.normal(size=rows) * noise) for noise in (new_noise, live_noise))
    return [exam(BINARY, "accuracy", truth, scores) for scores in blurred]


def passes(pair, ground=NEWER):
    return not beats_live(*pair, "v1", MARGIN, ground).holds


@pytest.mark.parametrize("rows", [30, 300, 3000])
def test_a_model_that_is_worse_by_the_margin_seldom_passes(rows):
    rng, noise = np.random.default_rng(0), 0.465
    new, live = rivals(rng, 1_000_000, noise)
    assert new.cost.value / live.cost.value == pytest.approx(1 + MARGIN, abs=0.002)
    assert np.mean([passes(rivals(rng, rows, noise)) for _ in range(500)]) <= 0.05


def test_an_equal_model_passes_only_with_newer_data_and_a_better_one_always():
    rng = np.random.default_rng(0)
    equal = rivals(rng, 20_000, 0.3)
    assert passes(equal)
    assert not passes(equal, ground=None)
    assert passes(rivals(rng, 2000, 0.1, 1.0), ground=None)
    assert beats_live(*rivals(rng, 2000, 1.0, 0.1), "v1", MARGIN, NEWER).outcome == "fail"


def test_a_perfect_model_with_newer_data_replaces_a_perfect_one():
    truth = np.arange(100) % 2
    assert passes([exam(BINARY, "roc_auc", truth, truth * 0.8 + shift) for shift in (0.1, 0.15)])


@pytest.mark.parametrize("rows", [0, 5])
def test_too_few_unseen_rows_hold_the_candidate(rows):
    check = beats_live(*rivals(np.random.default_rng(0), rows, 0, 3), "v1", MARGIN, NEWER)
    assert (check.outcome, check.holds) == ("inconclusive", True)


def test_a_gain_overall_does_not_excuse_harm_to_a_group():
    rng, few = np.random.default_rng(0), np.arange(8000) < 800
    pair = rivals(rng, 8000, np.where(few, 2, 0), np.where(few, 0, 1.5))
    slices = {"sex is f": np.flatnonzero(few), "sex is m": np.flatnonzero(~few)}
    check = harms_no_group(*pair, "v1", MARGIN, slices)
    assert passes(pair)
    assert check.holds
    assert [change.where for change in check.changes if change.worse] == ["sex is f"]


def test_many_groups_do_not_hold_an_equal_model():
    rng = np.random.default_rng(0)
    slices = dict(enumerate(np.split(np.arange(2000), 40)))
    slices = {str(name): rows for name, rows in slices.items()}
    held = [harms_no_group(*rivals(rng, 2000, 0.3), "v1", MARGIN, slices).holds for _ in range(40)]
    assert sum(held) <= 2


def test_answers_unrelated_to_the_labels_seldom_beat_the_baseline():
    rng = np.random.default_rng(0)
    exams = [
        exam(BINARY, "accuracy", rng.random(100) < 0.5, rng.uniform(0.45, 0.55, 100))
        for _ in range(300)
    ]
    assert np.mean([not standards.beats_baseline(e, [0.5]).holds for e in exams]) <= 0.05


def test_a_better_constant_is_not_skill():
    rng = np.random.default_rng(0)
    truth = rng.lognormal(size=5000)
    near_median = exam(NUMBER, "mae", truth, rng.normal(1, 0.01, 5000))
    assert standards.beats_baseline(near_median, [truth.mean()]).holds


def test_a_model_that_follows_a_moving_rate_may_replace_another_but_not_come_first():
    rng = np.random.default_rng(0)
    following = exam(BINARY, "log_loss", rng.random(500) < 0.4, rng.uniform(0.35, 0.45, 500))
    assert standards.beats_baseline(following, [0.1]).holds
    assert not standards.beats_baseline(following, [0.1], is_first=False).holds


def test_a_slice_with_too_few_rows_is_named():
    slices = {"many": np.arange(200), "few": np.arange(3)}
    check = harms_no_group(*rivals(np.random.default_rng(0), 200, 0.3), "v1", MARGIN, slices)
    assert check.reason.endswith("Too few rows to compare with v1: 'few'.")


def test_one_confident_mistake_does_not_hold_a_good_small_model():
    truth = np.arange(30) % 2
    scores = np.append(1 - 1e-9, np.where(truth, 0.99, 0.01)[1:])
    assert not standards.beats_baseline(exam(BINARY, "accuracy", truth, scores), [0.5]).holds


@pytest.mark.parametrize(("metric", "low", "high"), [("r2", False, True), ("rmse", True, False)])
def test_the_floor_follows_the_direction_of_the_metric(metric, low, high):
    truth = np.arange(100) % 4
    fair = exam(NUMBER, metric, truth, truth + 0.5)
    assert standards.reaches_floor(fair, 0.1).holds == low
    assert standards.reaches_floor(fair, 0.9).holds == high


def test_only_a_leak_among_the_findings_holds():
    def check(kind):
        finding = Finding(kind=kind, severity="warning", columns=["refund"], message="")
        report = ValidateReport(rows=1, quarantined=0, expectations=1, findings=[finding])
        return standards.has_no_leak(report)

    assert check("leak").holds
    assert not check("duplicates").holds


def test_a_watched_slice_is_a_column_or_a_condition():
    rows = pl.DataFrame({"plan": ["pro", "basic", None, "pro"], "age": [20, 30, 22, None]})
    watch = ["plan", "age < 25"]
    found = slices_of(rows, watched_columns(rows, watch)) | watched_conditions(rows, watch)
    assert {where: each.tolist() for where, each in found.items()} == {
        "plan is basic": [1],
        "plan is pro": [0, 3],
        "plan is (missing)": [2],
        "age < 25": [0, 2],
    }
    for mistake in ("plans", "age <", "age + 1", "plan < 3"):
        with pytest.raises(FullcycleError, match=r"deploy\.watch"):
            watched_conditions(rows, [mistake])

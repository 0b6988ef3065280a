"""Bias and variance, and what more data would bring."""

import numpy as np
import pytest

from fullcycle.analysis.bias_variance import gaps
from fullcycle.analysis.forecast import PowerLaws, objection, summary
from fullcycle.analysis.learning_curve import learning_curve
from fullcycle.analysis.refits import Fit
from fullcycle.analysis.yardstick import Yardstick
from fullcycle.stats.estimate import Estimate
from fullcycle.stats.intervals import proportion
from fullcycle.tasks import Regression

HUMAN = Estimate(value=0.106, low=0.106, high=0.106)
ROWS = np.array([250, 500, 1000, 2000, 4000])


def rate(error, rows=10_000):
    return proportion(error * rows, rows)


@pytest.mark.parametrize(
    ("train", "dev", "verdict"),
    [
        (0.108, 0.148, "high_variance"),
        (0.150, 0.155, "high_bias"),
        (0.150, 0.197, "both"),
        (0.108, 0.110, "neither"),
        (0.090, 0.107, "neither"),
        (0.010, 0.107, "high_variance"),
    ],
)
@pytest.mark.parametrize("rows", [3_000, 1_000_000])
def test_verdicts(train, dev, verdict, rows):
    assert gaps(HUMAN, rate(train, rows), rate(dev, rows)).verdict == verdict


def test_sampling_noise_is_no_verdict():
    errors = np.random.default_rng(0).binomial(150, 0.106, (400, 2)) / 150
    verdicts = [gaps(HUMAN, rate(train, 150), rate(dev, 150)).verdict for train, dev in errors]
    assert verdicts.count("neither") >= 0.92 * len(verdicts)


def test_a_mismatch_is_told_from_variance():
    found = gaps(HUMAN, rate(0.108), rate(0.2), train_dev=rate(0.11))
    assert (found.verdict, found.mismatch.high) == ("neither", True)
    found = gaps(HUMAN, rate(0.108), rate(0.2), train_dev=rate(0.198))
    assert (found.verdict, found.mismatch.high) == ("high_variance", False)


def test_the_range_holds_the_truth_and_is_narrower_than_the_curve():
    rng, held, widths = np.random.default_rng(0), [], []
    for _ in range(100):
        floor, size, power = rng.uniform([0.02, 0.01, 0.2], [0.2, 0.1, 0.8])
        curve = floor + size * (np.append(ROWS, 16_000) / 4000) ** -power + rng.normal(0, 0.002, 6)
        forecast = summary(PowerLaws.fit(ROWS, curve[:-1], np.full(5, 0.002)).error(16_000))
        held.append(forecast.low <= curve[-1] <= forecast.high)
        widths.append((forecast.high - forecast.low) / (curve[0] - curve[-2]))
    assert np.mean(held) >= 0.85
    assert np.median(widths) < 0.3


@pytest.mark.parametrize(
    ("errors", "reason"),
    [
        ([0.3, 0.3, 0.3, 0.3, 0.1], "failed to predict"),
        ([0.1, 0.12, 0.14, 0.16, 0.2], "rose"),
        ([0.3, 0.2, 0.15], "too few"),
    ],
)
def test_a_curve_that_fails_its_back_test_gets_no_forecast(errors, reason):
    count = len(errors)
    assert reason in objection(ROWS[:count], np.array(errors), np.full(count, 0.003))


def test_the_rows_and_hours_that_reach_a_goal():
    misses = np.random.default_rng(0).choice([-1.0, 1.0], (5000, 1))
    judge = Yardstick(Regression(targets=["y"]), "rmse", np.zeros((5000, 1)), np.arange(5000))
    errors = 1 + (ROWS / 4000) ** -0.5
    fits = [Fit(n, misses * e, np.arange(9), misses[:9]) for n, e in zip(ROWS, errors, strict=True)]
    curve = learning_curve(fits, judge, judge, wanted_gain=0.5, seconds_per_label=36)
    assert [each.rows for each in curve.forecasts] == [8000, 16_000]
    assert curve.forecasts[1].error.value == pytest.approx(1.5, abs=0.1)
    assert curve.needed.fewest < 12_000 == pytest.approx(curve.needed.likely, rel=0.5)
    assert curve.needed.hours == pytest.approx(curve.needed.likely / 100)
    assert learning_curve(fits, judge, judge, wanted_gain=1.8).needed.likely is None

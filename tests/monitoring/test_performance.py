import numpy as np
import pytest

from fullcycle.monitoring.harm import SIGN_RISK
from fullcycle.monitoring.performance import SPANS, Standard
from fullcycle.params.monitor import Monitor
from fullcycle.tasks import Binary

TASK, SETTINGS = Binary(targets=["y"], classes=["a", "b"]), Monitor()
ALERT_RISK = SETTINGS.performance_false_alarms / (100 * 2 * len(SPANS))


def labelled(rows, random, burst=1, noise=0.0):
    """Runs of `burst` rows share a score and their luck."""
    scores = TASK.link.activate(random.normal(-1, 2, (rows // burst, 1)))
    truth = (random.random(scores.shape) < scores) ^ (random.random(scores.shape) < noise)
    return truth.repeat(burst, axis=0) * 1.0, scores.repeat(burst, axis=0)


def alarms(standard, truth, scores, alpha=ALERT_RISK):
    runs = {rows: Standard.of(TASK, "accuracy", truth[-rows:], scores[-rows:]) for rows in SPANS}
    falls = [fall for rows, now in runs.items() for fall in standard.falls(TASK, now, rows)]
    return any(fall.size >= SETTINGS.min_harm and fall.p_value < alpha for fall in falls)


@pytest.mark.parametrize("burst", [1, 10])
def test_steady_labels_seldom_raise_an_alarm_and_harm_does(burst):
    random, false, caught = np.random.default_rng(0), 0, 0
    for _ in range(10):
        standard = Standard.of(TASK, "accuracy", *labelled(2000, random, burst))
        false += any(alarms(standard, *labelled(4000, random, burst)) for _ in range(25))
        caught += alarms(standard, *labelled(4000, random, burst, noise=0.3))
    assert false <= 1
    assert caught >= 9


def test_steady_labels_seldom_look_harmful_enough_to_retrain_for():
    random = np.random.default_rng(0)
    standards = (Standard.of(TASK, "accuracy", *labelled(2000, random)) for _ in range(200))
    assert np.mean([alarms(s, *labelled(4000, random), SIGN_RISK) for s in standards]) <= 0.03

import numpy as np
from scipy.special import expit

from fullcycle.release.gate.comparison import beats_live
from fullcycle.release.gate.exam import Exam
from fullcycle.tasks import Binary


def test_a_lower_loss_does_not_excuse_a_clearly_worse_score():
    rng, task = np.random.default_rng(0), Binary(targets=["y"], classes=["no", "yes"])
    risk = rng.normal(0, 2, (3000, 1))
    truth = (rng.random(risk.shape) < expit(risk)) * 1.0
    overconfident = Exam(task, "accuracy", truth, expit(8 * risk), np.arange(len(risk)))
    vague = overconfident.answered(expit(0.5 * (risk + rng.normal(0, 1.5, risk.shape))))
    assert vague.beats(overconfident)
    assert beats_live(vague, overconfident, "v1", 0.02, None).outcome == "fail"

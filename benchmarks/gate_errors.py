"""How often the gate passes a candidate that is worse than the live model by exactly the margin."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from benchmarks.harness import print_table
from fullcycle.release.gate.comparison import beats_live
from fullcycle.release.gate.exam import Exam
from fullcycle.tasks import Binary, Regression

MARGIN, TRIALS, SIZES, POPULATION = 0.02, 1000, (30, 300, 3000), 300_000


def classifier(rng):
    odds = rng.normal(-1, 2, (POPULATION, 1))
    truth = (rng.random(odds.shape) < expit(odds)) * 1.0
    return Binary(targets=["y"], classes=["no", "yes"]), "log_loss", truth, odds


def skewed_number(rng):
    signal = rng.normal(size=(POPULATION, 1))
    return (
        Regression(targets=["y"]),
        "rmse",
        signal + rng.lognormal(size=signal.shape) - 1.65,
        signal,
    )


def pass_rates(world):
    rng = np.random.default_rng(0)
    task, metric, truth, raw = world(rng)
    noises = rng.normal(size=(2, *raw.shape))

    def model(noise):
        return Exam(task, metric, truth, task.link.activate(raw + noise), np.arange(POPULATION))

    live = model(0.3 * noises[0])
    aim = (1 + MARGIN) * live.cost.value
    new = model(brentq(lambda size: model(size * noises[1]).cost.value - aim, 0.3, 3) * noises[1])
    for size in SIZES:
        samples = rng.integers(POPULATION, size=(TRIALS, size))
        checks = [beats_live(new.take(s), live.take(s), "v1", MARGIN, "is newer") for s in samples]
        yield f"{np.mean([not check.holds for check in checks]):.1%}"


if __name__ == "__main__":
    rows = [[world.__name__, *pass_rates(world)] for world in (classifier, skewed_number)]
    print_table(["Task", *(f"{size:,} rows" for size in SIZES)], rows)

"""Choose a remedy, train, compare, diagnose again."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from fullcycle.errors import FullcycleError
from fullcycle.improvement.pins import allowed
from fullcycle.improvement.remedies import remedies
from fullcycle.params import Params
from fullcycle.reports.analyze import AnalyzeReport
from fullcycle.reports.improve import ImproveReport, Remedy, Trial
from fullcycle.reports.train import TrainReport
from fullcycle.stats.estimate import Estimate
from fullcycle.stats.intervals import interval
from fullcycle.stats.measure import Measure
from fullcycle.tasks import Task

# The chance, over the whole search, of keeping a change that gains nothing.
FALSE_GAIN_RATE = 0.05
LEAST_GAIN = 0.002
MOST_STEPS_FOR_PEOPLE = 4


@dataclass(frozen=True)
class Result:
    """What an experiment made of the held-out rows."""

    params: Params
    task: Task
    rows: np.ndarray
    """Their numbers in the source."""
    units: np.ndarray
    truth: np.ndarray
    scores: np.ndarray
    trained: TrainReport
    diagnosis: AnalyzeReport

    @property
    def score(self) -> float | None:
        return self.task.score(self.trained.metric, self.truth, self.scores)

    @cached_property
    def cost(self) -> Measure:
        return self.task.cost(self.trained.metric, self.truth, self.scores)

    def among(self, other: Result) -> Result:
        """On the rows that `other` held out too, in the order of the source."""
        rows, at, _ = np.intersect1d(self.rows, other.rows, return_indices=True)
        return replace(
            self, rows=rows, units=self.units[at], truth=self.truth[at], scores=self.scores[at]
        )


class Laboratory(Protocol):
    def run(self, settings: dict[str, Any]) -> str:
        """Run the stages up to `analyze` with changed settings. Returns the experiment's name."""

    def result(self, experiment: str) -> Result: ...


def search(
    lab: Laboratory,
    report: ImproveReport,
    choose: Callable[[AnalyzeReport, TrainReport, Params], Iterator[Remedy]] = remedies,
) -> Iterator[Trial]:
    """Continues `report`, yielding each new trial once it is recorded there."""
    start = lab.result(report.start)
    best, budget = lab.result(report.best), start.params.improve.trials
    _summarise(report, start, best)
    while len(report.trials) < budget:
        offered = choose(best.diagnosis, best.trained, best.params)
        tried = [{}, *(trial.settings for trial in report.trials)]
        untried = (r for each in offered if (r := allowed(each, best.params)).settings not in tried)
        if not (remedy := next(untried, None)):
            return
        trial = Trial(**dict(remedy), experiment=None)
        try:
            trial.experiment = lab.run(report.winners | remedy.settings)
            result = lab.result(trial.experiment)
            trial.gain = gain(best, result, budget)
            if trial.gain.low > 0 and trial.gain.value > LEAST_GAIN:
                trial.kept, best = True, result
        except FullcycleError as error:
            trial.failure = str(error)
        report.trials.append(trial)
        _summarise(report, start, best)
        yield trial


def gain(best: Result, other: Result, trials: int) -> Estimate:
    """On the rows that both held out, with an interval wide enough for this many trials."""
    before, after = best.among(other), other.among(best)
    share = (before.cost - after.cost) * (1 / (before.cost.value or 1))
    return interval(share, before.units, confidence=1 - 2 * FALSE_GAIN_RATE / trials)


def _summarise(report: ImproveReport, start: Result, best: Result) -> None:
    report.start_score, report.best_score = start.among(best).score, best.among(start).score
    steps = [step for step in best.diagnosis.next_steps if not step.settings]
    report.for_people = [f"{s.action} {s.evidence}" for s in steps[:MOST_STEPS_FOR_PEOPLE]]

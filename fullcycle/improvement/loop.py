"""Choose a remedy, train, compare, diagnose again."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any, Protocol

import numpy as np

from fullcycle.errors import FullcycleError
from fullcycle.improvement.remedies import remedies
from fullcycle.params import Params
from fullcycle.reports.analyze import AnalyzeReport
from fullcycle.reports.improve import ImproveReport, Remedy, Trial
from fullcycle.reports.train import TrainReport
from fullcycle.stats.estimate import Estimate
from fullcycle.stats.intervals import interval
from fullcycle.tasks import Task

# The chance, over the whole search, of keeping a change that gains nothing.
FALSE_GAIN_RATE = 0.05
LEAST_GAIN = 0.002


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
        offered = (
            _allowed(each, best.params)
            for each in choose(best.diagnosis, best.trained, best.params)
        )
        tried = [trial.settings for trial in report.trials]
        if not (
            remedy := next((r for r in offered if r.settings and r.settings not in tried), None)
        ):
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
    _, ours, theirs = np.intersect1d(best.rows, other.rows, return_indices=True)
    before, after = (
        each.task.cost(best.trained.metric, each.truth[at], each.scores[at])
        for each, at in ((best, ours), (other, theirs))
    )
    share = (before - after) * (1 / (before.value or 1))
    return interval(share, best.units[ours], confidence=1 - 2 * FALSE_GAIN_RATE / trials)


def _allowed(remedy: Remedy, params: Params) -> Remedy:
    """Without what is pinned, and what is so already. Half a recipe would mean something else."""
    current, pins = params.model_dump(by_alias=True), [f"{pin}." for pin in params.improve.pin]
    changes = {
        key: value
        for key, value in remedy.settings.items()
        if reduce(dict.__getitem__, key.split("."), current) != value
    }
    pinned = {key for key in changes if f"{key}.".startswith(tuple(pins))}
    if any(key.startswith("augment.") for key in pinned):
        changes = {}
    return remedy.model_copy(
        update={"settings": {k: changes[k] for k in changes if k not in pinned}}
    )


def _summarise(report: ImproveReport, start: Result, best: Result) -> None:
    report.start_score, report.best_score = start.score, best.score
    steps = best.diagnosis.next_steps
    report.for_people = [f"{step.action} {step.evidence}" for step in steps if not step.settings][
        :4
    ]

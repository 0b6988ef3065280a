"""Runs the search and describes it."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from fullcycle.analysis.held_out import HeldOut
from fullcycle.bundle import Bundle
from fullcycle.reports.train import Standing, TrainReport
from fullcycle.tasks import Task
from fullcycle.training.entries import Candidate, Entry
from fullcycle.training.export import milliseconds
from fullcycle.training.search import Search
from fullcycle.training.setup import Setup
from fullcycle.training.shipping import Shipper

# Rows on which the training score is measured.
TRAIN_SAMPLE = 5_000


@dataclass(frozen=True)
class Outcome:
    bundle: Bundle
    held_out: HeldOut
    report: TrainReport


def train(setup: Setup, always_augment: bool = False) -> Outcome:
    problem, learners = setup.problem, setup.learners()
    search = Search(problem, problem.examples(), setup.folds(learners), setup.units, always_augment)
    chosen = search.run(learners, setup.recipes)
    board = _Board(search, Shipper(search), chosen, setup.rows.head(1))
    task = board.tuned(chosen)
    bundle = board.shipper.bundle(chosen, setup.schema, task)
    problem.input.cache_in(None)  # or the latencies would be those of a cache
    report = TrainReport(
        input=problem.input.name,
        task=task.name,
        metric=problem.metric,
        features=[column.name for column in setup.schema.features],
        folds=len(search.folds),
        leaderboard=board.standings(),
        reason=_reason(search, chosen),
        thresholds=dict(zip(task.outputs, task.cutoffs, strict=False)),
        augmentation=search.trials,
        findings=problem.notes + search.notes,
    )
    held_out = HeldOut(chosen.held, chosen.scores, board.seen.index, board.train_scores(chosen))
    return Outcome(bundle, held_out, report)


class _Board:
    def __init__(
        self, search: Search, shipper: Shipper, chosen: Candidate, row: pl.DataFrame
    ) -> None:
        self.search, self.shipper, self.chosen = search, shipper, chosen
        self.problem, self.row = search.problem, row
        self.seen = search.pool.take(search.folds[0].fit).sample(TRAIN_SAMPLE)
        self._train_raws: dict[Entry, np.ndarray] = {}

    def tuned(self, candidate: Candidate) -> Task:
        problem = self.problem
        # The user's floors bind the chosen model. A loser need not reach them.
        rule = problem.settings.threshold
        rule = rule if candidate is self.chosen else type(rule)()
        return problem.task.tuned(
            problem.truth[candidate.held], candidate.scores, problem.metric, rule
        )

    def train_scores(self, candidate: Candidate) -> np.ndarray:
        for entry in candidate.entries:
            if entry not in self._train_raws:
                self._train_raws[entry] = entry.models[0].raw(self.seen)
        return self.problem.scores(
            candidate.blend([self._train_raws[e] for e in candidate.entries])
        )

    def standings(self) -> list[Standing]:
        latest = {each.name: each for each in self.search.screened + self.search.finalists}
        return sorted(map(self._standing, latest.values()), key=lambda each: each.dev_loss)

    def _standing(self, candidate: Candidate) -> Standing:
        task, truth, metric = self.tuned(candidate), self.problem.truth, self.problem.metric
        dev = self.search.folds[0].held
        dev_scores = candidate.scores[: len(dev)]
        exports = [each for entry in candidate.entries for each in self.shipper.exports(entry)]
        encoding = self.problem.input.keeping({view for e in exports for view in e.runner.views})
        files = [each.graph for each in exports] + list(encoding.assets.values())
        return Standing(
            name=candidate.name,
            members=[entry.name for entry in candidate.entries],
            train=task.score(metric, truth[self.seen.index], self.train_scores(candidate)),
            dev=task.score(metric, truth[dev], dev_scores),
            dev_loss=task.loss(truth[dev], dev_scores).mean(),
            fit_seconds=round(sum(entry.seconds for entry in candidate.entries), 2),
            size_bytes=sum(map(len, files)) if exports else 0,
            latency_ms=round(milliseconds(exports, encoding, self.row), 3),
            chosen=candidate is self.chosen,
            curve=None if candidate.entries[1:] else candidate.entries[0].models[0].curve,
        )


def _reason(search: Search, chosen: Candidate) -> str:
    rows = f"{len(chosen.held):,} held-out rows"
    best = min(search.finalists, key=lambda each: each.cost.value)
    if best is chosen:
        return f"It had the lowest loss on {rows}."
    return f"On {rows} it was equal to {best.name} within noise, and it is simpler."

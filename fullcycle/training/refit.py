"""Trains the chosen model again for the diagnosis: on fewer rows, or with other settings."""

import io
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from typing import Any

import numpy as np
import polars as pl

from fullcycle.analysis.held_out import HeldOut
from fullcycle.analysis.refits import Fit, Knob, Rival, Twin
from fullcycle.reports.train import TrainReport
from fullcycle.training import fitting
from fullcycle.training.allowance import Allowance
from fullcycle.training.entries import Candidate, Entry
from fullcycle.training.fitting import Job
from fullcycle.training.folds import Fold
from fullcycle.training.knobs import knobs
from fullcycle.training.lineup import Lineup, changed, reference_settings
from fullcycle.training.problem import Examples
from fullcycle.training.setup import Setup
from fullcycle.training.subsets import apart, nested_order

TRAIN_SAMPLE = 1_000
TRAIN_DEV_SHARE = 0.15
# These views cost about as much as so many plain columns.
VIEW_WIDTHS = {"terms": 1_000, "convolutions": 12_000}


class Refitter:
    """Implements `analysis.refits.Refits`. No fit sees a dev row, and none is made twice."""

    def __init__(self, setup: Setup, report: TrainReport, held: HeldOut) -> None:
        self._setup, self._problem, self._report, self._held = setup, setup.problem, report, held
        self._lineup, self._pool = Lineup(setup, report), setup.problem.examples()
        self._order = nested_order(setup)
        self._entries: dict[tuple[str, int, str], Entry] = {}
        self._fits: dict[tuple[int, str], Fit] = {}
        self._seen: dict[Entry, np.ndarray] = {}
        self._allowance = allowance = Allowance(
            rows=len(setup.dev.fit),
            outputs=self._problem.outputs,
            width=self._width(),
            folds=report.folds,
            effort=self._problem.settings.effort,
            slow=self._lineup.slow,
        )
        self.sizes = allowance.sizes
        self.trial_rows, self.checking_rows = allowance.trial_rows, allowance.checking_rows
        self.judging = self._pool.take(setup.dev.held).sample(allowance.judging_rows).index

    def knobs(self) -> list[Knob]:
        lead = self._kept(self.trial_rows)[0]
        self._train([(lead, self._order[: self.trial_rows])])
        return knobs(self._lineup.families[0], lead.learner, lead.models[0])

    def fit(self, rows: int, settings: Mapping[str, Any] = {}) -> Fit:
        if rows == self.sizes[-1] and not settings and self._lineup.complete:
            held, at = self._held, np.searchsorted(self._setup.dev.held, self.judging)
            return Fit(rows, held.scores[at], held.train_positions, held.train_scores)
        if (key := (rows, repr(settings))) not in self._fits:
            self._fits[key] = self._described(self._team(rows, settings), self._order[:rows])
        return self._fits[key]

    def curve(self) -> list[Fit]:
        sizes = self.sizes[:-1] if self._lineup.complete else self.sizes
        self._train([(entry, self._order[:rows]) for rows in sizes for entry in self._kept(rows)])
        return [self.fit(rows) for rows in self.sizes]

    def trials(self, changes: Sequence[Mapping[str, Any]]) -> list[Fit]:
        rows = self._order[: self.trial_rows]
        leads = [self._kept(len(rows), settings)[0] for settings in changes]
        self._train([(lead, rows) for lead in dict.fromkeys(leads)])
        return [self._described(self._trained([lead], rows), rows) for lead in leads]

    def reference(self) -> Rival | None:
        families, settings = reference_settings(self._setup, self._report)
        if not families:
            return None
        quick = changed(self._problem.settings, settings | {"train.effort": "fast"})
        entries = self._lineup.newcomers(families, quick)
        width = self._pool.sample(1)["dense"].shape[1]
        rows = self._order[: self._allowance.reference_rows(min(width, 100))]
        team = self._trained(entries, rows)
        return Rival(" and ".join(families), settings, self._described(team, rows))

    def train_dev(self) -> tuple[np.ndarray, np.ndarray, Fit]:
        rest, kept_out = apart(self._setup, TRAIN_DEV_SHARE, self._allowance.judging_rows)
        rows = rest[: self.sizes[-2:][0] if self._lineup.slow else None]
        team = self._trained(self._lineup.entries(), rows)
        return kept_out, self._scores(team, self._pool.take(kept_out)), self._described(team, rows)

    def twin(self, rows: int) -> Twin:
        team = self._team(rows)

        def score(frame: pl.DataFrame) -> np.ndarray:
            views, count = self._problem.input.encode(frame), frame.height
            return self._scores(team, Examples(views, np.empty(count), np.arange(count)))

        return Twin(score, self._allowance.scored_rows)

    def _team(self, rows: int, settings: Mapping[str, Any] = {}) -> Candidate:
        return self._trained(self._kept(rows, settings), self._order[:rows])

    def _kept(self, rows: int, settings: Mapping[str, Any] = {}) -> list[Entry]:
        """The members that the settings do not touch are shared among trials."""
        entries = []
        for entry in self._lineup.entries(settings):
            touched = self._lineup.touches(settings, entry)
            key = entry.name, rows, repr(settings) if touched else ""
            entries.append(self._entries.setdefault(key, entry))
        return entries

    def _trained(self, entries: Sequence[Entry], rows: np.ndarray) -> Candidate:
        self._train([(entry, rows) for entry in entries])
        return Candidate.judge(self._problem, self._pool, [Fold(rows, self.judging)], list(entries))

    def _train(self, wanted: Sequence[tuple[Entry, np.ndarray]]) -> None:
        # Scoring every dev row after each round or epoch would cost more than a small fit does.
        judged, stopping = self._pool.take(self.judging), self._allowance.stopping_rows
        jobs = [
            Job(entry, self._pool, np.sort(rows), judged.sample(stopping(len(rows))))
            for entry, rows in wanted
            if not entry.models
        ]
        with redirect_stdout(io.StringIO()):  # networks report each epoch
            models = fitting.run(jobs)
        for job, model in zip(jobs, models, strict=True):
            # A fit that diverged counts as one that learnt nothing.
            job.entry.models, job.entry.raws = [model], [_finite(model.raw(judged))]

    def _described(self, team: Candidate, rows: np.ndarray) -> Fit:
        seen = self._pool.take(rows[:TRAIN_SAMPLE])
        for entry in team.entries:
            if entry not in self._seen:
                self._seen[entry] = entry.models[0].raw(seen)
        raws = [self._seen[entry] for entry in team.entries]
        return Fit(len(rows), team.scores, seen.index, self._blended(team, raws))

    def _scores(self, team: Candidate, examples: Examples) -> np.ndarray:
        return self._blended(team, [entry.models[0].raw(examples) for entry in team.entries])

    def _blended(self, team: Candidate, raws: list[np.ndarray]) -> np.ndarray:
        return self._problem.scores(team.blend([_finite(raw) for raw in raws]))

    def _width(self) -> int:
        views = self._problem.input.encode(self._setup.rows.head(1))
        return views["dense"].size + sum(VIEW_WIDTHS.get(name, 0) for name in views.makers)


def _finite(raw: np.ndarray) -> np.ndarray:
    return np.nan_to_num(raw, posinf=0, neginf=0)

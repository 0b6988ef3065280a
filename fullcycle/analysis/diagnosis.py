"""Runs every analysis on the held-out predictions, and puts the report together."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from fullcycle.analysis import baselines, review
from fullcycle.analysis.bias_variance import gaps
from fullcycle.analysis.confusions import most_confused
from fullcycle.analysis.held_out import HeldOut
from fullcycle.analysis.importance import importance
from fullcycle.analysis.labels import wrong_label_chances
from fullcycle.analysis.learning_curve import learning_curve
from fullcycle.analysis.refits import Refits
from fullcycle.analysis.slices.confirmation import weak_slices
from fullcycle.analysis.slices.describer import Describer
from fullcycle.analysis.slices.rules import matches
from fullcycle.analysis.steps import next_steps
from fullcycle.analysis.tags import tally
from fullcycle.analysis.upstream import upstream_ceiling
from fullcycle.analysis.validation_curves import remedy, validation_curves
from fullcycle.analysis.yardstick import Yardstick
from fullcycle.data.sheets import row_keys
from fullcycle.params import Params
from fullcycle.reports.analyze import AnalyzeReport, Baseline, Reliance
from fullcycle.reports.ceiling import Ceiling
from fullcycle.reports.curves import LearningCurve
from fullcycle.reports.mistakes import LabelReview, Tally
from fullcycle.reports.slices import Slice
from fullcycle.schema.columns import ROW, UNIT, Schema
from fullcycle.stats.estimate import figure

LISTED_ROWS = 20


@dataclass
class Diagnosis:
    rows: pl.DataFrame
    """The train rows, then the dev rows."""
    schema: Schema
    metric: str
    model_name: str
    held: HeldOut
    describer: Describer
    refits: Refits
    params: Params
    tagged: list[tuple[int, set[str]]] | None

    def __post_init__(self) -> None:
        task = self.schema.task
        self._all = Yardstick(task, self.metric, task.encode(self.rows), self.rows[UNIT].to_numpy())
        self._judge, self._scores = self._all.take(self.held.positions), self.held.scores
        self._refit_judge = self._all.take(self.refits.judging)
        self._held_rows = self.rows[self.held.positions]
        self._numbers = self._held_rows[ROW].to_numpy()
        self._errors = task.errors(self._judge.truth, self._scores)
        self._chances = wrong_label_chances(task, self._judge.truth, self._scores)

    def report(self) -> AnalyzeReport:
        scope, refits, judge = self.params.scope, self.refits, self._judge
        stated = baselines.stated_error(scope.baseline, "scope.baseline", judge)
        goal = baselines.stated_error(scope.goal, "scope.goal", judge)
        train = self._all.take(self.held.train_positions).estimate(self.held.train_scores)
        dev, rival = judge.estimate(self._scores), refits.reference()
        own = Baseline(error=dev, estimated=True, source=self.model_name)
        baseline = baselines.baseline(stated, own, rival, refits, self._refit_judge)
        ordered = self.schema.time or self.schema.group
        train_dev = baselines.train_dev_error(refits, self._all) if ordered else None
        found, curves = gaps(baseline.error, train, dev, train_dev), self.params.analyze.curves
        trivial = np.broadcast_to(judge.truth.mean(axis=0, dtype=float), self._scores.shape)
        report = AnalyzeReport(
            verdict=found.verdict,
            metric=self.metric,
            error_name=judge.name,
            row_error_name=judge.task.error_name,
            rows=len(self._errors),
            baseline=baseline,
            train_error=train,
            train_dev_error=train_dev,
            dev_error=dev,
            beats_trivial=judge.p_better(trivial, self._scores) < 0.05,
            goal_error=goal,
            bias=found.bias,
            variance=found.variance,
            mismatch=found.mismatch,
            learning_curve=self._learning_curve(dev.value, goal) if curves else None,
            validation_curves=validation_curves(refits, self._all) if curves else [],
            slices=[each for each, _ in self._slices],
            confused=most_confused(judge, self._scores),
            worst=self.judged_rows[ROW].head(LISTED_ROWS).to_list(),
            labels=self._labels(),
            tags=self._tags(dev.value),
            ceiling=self._ceiling(),
            importance=self._importance(),
            next_steps=[],
            remarks=[],
        )
        ours = refits.fit(refits.sizes[-1])
        stronger = remedy(self._refit_judge, ours, rival.fit, rival.settings) if rival else None
        report.next_steps = next_steps(report, stronger, self._slice_gains())
        report.remarks = list(_remarks(report))
        return report

    @cached_property
    def judged_rows(self) -> pl.DataFrame:
        members = [inside for _, inside in self._slices]
        numbers = self._held_rows[ROW]
        return review.judged_rows(numbers, self._judge, self._scores, self._chances, members)

    @cached_property
    def _slices(self) -> list[tuple[Slice, np.ndarray]]:
        described, most = self.describer(self._held_rows), self.params.analyze.max_slices
        found = weak_slices(described, self._errors, most, self._judge.units, self.describer.texts)
        for each in found:
            each.examples = self._numbers[each.examples].tolist()
        return [(each, matches(each.conditions, described)) for each in found]

    def _slice_gains(self) -> list[float]:
        """What each slice would gain if it were as good as the rows outside it."""
        return [
            self._judge.gain_if_right(self._scores, inside) * (1 - each.other_error / each.error)
            for each, inside in self._slices
        ]

    def _learning_curve(self, error: float, goal: float | None) -> LearningCurve:
        fits = self.refits.curve()
        wanted = None if goal is None else error - goal
        seconds = self.params.analyze.seconds_per_label
        return learning_curve(fits, self._all, self._refit_judge, wanted, seconds)

    def _labels(self) -> LabelReview:
        suspect = self._chances > 0.5
        likeliest = np.argsort(-self._chances, kind="stable")[: min(suspect.sum(), LISTED_ROWS)]
        return LabelReview(
            checked=len(suspect),
            suspects=suspect.sum(),
            rows=self._numbers[likeliest].tolist(),
            gain=self._judge.gain_if_right(self._scores, suspect),
        )

    def _tags(self, error: float) -> Tally | None:
        if self.tagged is None:
            return None
        wrong = row_keys(self._held_rows.filter(self._errors > 0), self.schema)
        return tally(
            self.tagged,
            wrong,
            self._errors[self._errors > 0],
            self.schema.task.metric(self.metric),
            error,
        )

    def _ceiling(self) -> Ceiling | None:
        if not (upstream := self.params.analyze.upstream):
            return None
        twin, rows = self.refits.twin(self.refits.checking_rows), self.rows[self.refits.judging]
        return upstream_ceiling(upstream, self.schema, twin, rows, self._refit_judge)

    def _importance(self) -> list[Reliance]:
        refits, features = self.refits, [column.name for column in self.schema.features]
        if len(features) < 2:
            return []
        twin = refits.twin(max(refits.trial_rows, *refits.sizes[-2:][:1]))
        return importance(twin, self.rows[refits.judging], features, self._refit_judge)


def _remarks(report: AnalyzeReport) -> Iterator[str]:
    curve, baseline = report.learning_curve, report.baseline
    if not baseline.estimated and baseline.error.value > max(2 * report.dev_error.high, 0.5):
        yield (
            f"The model is far better than scope.baseline. Is that a value of {report.metric}, "
            "and not of the error?"
        )
    if report.goal_error is not None and report.dev_error.value <= report.goal_error:
        yield "The model meets scope.goal on held-out rows."
    if curve and curve.needed and not curve.needed.likely:
        yield "More rows alone are unlikely to reach scope.goal."
    if curve and curve.declined:
        yield f"There is no forecast for more data. {curve.declined}"
    remedied = any(each.remedy for each in report.validation_curves)
    if report.variance.high and report.validation_curves and not remedied:
        yield (
            f"The model does better on its own rows by {figure(report.variance.size.value)}, "
            "but neither a smaller model nor more regularisation gained."
        )
    if baseline.estimated:
        yield "Set scope.baseline to what people or a rival reach, for a surer view of bias."

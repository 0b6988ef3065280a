"""Puts a project's candidate through every check."""

from functools import cached_property

import numpy as np
import polars as pl

from fullcycle.analysis.fairness.audit import audit_model
from fullcycle.analysis.fairness.groups import as_codes, fit_groupings
from fullcycle.bundle import Manifest
from fullcycle.data.artifacts import read_learnt, read_rows
from fullcycle.data.traffic import has_groups, is_traffic
from fullcycle.release.gate import standards
from fullcycle.release.gate.comparison import FEWEST_ROWS, beats_live, harms_no_group
from fullcycle.release.gate.exam import Exam
from fullcycle.release.gate.watched import (
    slices_of,
    watched_columns,
    watched_conditions,
    watches_nothing,
)
from fullcycle.release.gate.yardstick import NoYardstickError, Yardstick
from fullcycle.release.registry import Registry
from fullcycle.reports.audit import AuditReport
from fullcycle.reports.deploy import Check, Verdict
from fullcycle.reports.validate import ValidateReport
from fullcycle.schema.columns import UNIT
from fullcycle.schema.grouping import Grouping
from fullcycle.workspace import Workspace


class Gate:
    def __init__(self, workspace: Workspace, candidate: Manifest) -> None:
        self.workspace, self.candidate, self.params = workspace, candidate, workspace.params
        self.registry, task = Registry(workspace.registry), candidate.data.task
        self.test = read_rows(workspace.split("test"))
        scores, units = np.load(workspace.test_scores), self.test[UNIT].to_numpy()
        self.exam = Exam(task, candidate.metric, task.encode(self.test), scores, units)

    def verdict(self, number: int, live: int | None) -> Verdict:
        answers = standards.answers_as_evaluated(
            self.registry.bundle(number), self.test, self.exam.scores
        )
        own = self.standards(is_first=live is None)
        return Verdict(against=live, checks=[*own, answers, *self._against(live)])

    def standards(self, is_first: bool) -> list[Check]:
        """`is_first` says that no model was live before it."""
        audit = AuditReport.load(self.workspace)
        return [
            standards.beats_baseline(self.exam, self.candidate.baseline, is_first),
            standards.reaches_floor(self.exam, self.params.scope.floor),
            standards.has_no_leak(ValidateReport.load(self.workspace)),
            standards.is_fair(audit, self.params.deploy.block_inconclusive),
        ]

    @cached_property
    def _learnt(self) -> pl.DataFrame:
        return read_learnt(self.workspace)

    @cached_property
    def _groupings(self) -> list[Grouping]:
        return fit_groupings(
            self._learnt.select(self.candidate.data.sensitive), self.params.audit.bands
        )

    @cached_property
    def _rows(self) -> pl.DataFrame:
        return pl.concat([self._learnt, self.test])

    def _against(self, live: int | None) -> list[Check]:
        watch, margin = self.params.deploy.watch, self.params.deploy.margin
        # Before anything else, so that a mistake in the setting shows on the first run.
        mistake = watches_nothing(self._rows, watch) if watch else None
        try:
            yardstick = self._yardstick(live) if live else None
            reason = "No model was live."
        except NoYardstickError as flaw:
            yardstick, reason = None, f"It was not compared with v{live}, which {flaw}."
        if not (live and yardstick):
            skipped = Check(name="live", outcome="not_applicable", reason=reason)
            return [skipped, mistake] if mistake else [skipped]
        ground = "learnt from newer data" if yardstick.older else None
        if new_rule := self._decides_otherwise(live):
            ground = "follows the present metric and thresholds"
        judged, remark = yardstick.unseen, ""
        if (present := self._traffic_of_a_changed_world(yardstick)) is not None:
            judged, remark = present, " Older rows follow another pattern, so only traffic counts."
        new, rival = (exam.take(judged) for exam in (self.exam, yardstick.aligned))
        overall = beats_live(new, rival, f"v{live}", margin, ground, not new_rule)
        overall.reason += remark
        return [
            overall,
            mistake or self._by_group(new, rival, f"v{live}", self.test.filter(judged)),
        ]

    def _traffic_of_a_changed_world(self, yardstick: Yardstick) -> np.ndarray | None:
        """The new traffic, if the candidate wins there and the live model wins on older rows.

        A split that is not in time order tests on both, and the past must not veto the present.
        """
        present = yardstick.unseen & yardstick.added & is_traffic(self.workspace, self.test)
        past = yardstick.unseen & ~present
        if min(present.sum(), past.sum()) < FEWEST_ROWS:
            return None
        new, old = self.exam, yardstick.aligned
        changed = new.take(present).beats(old.take(present)) and old.take(past).beats(
            new.take(past)
        )
        return present if changed else None

    def _by_group(self, new: Exam, rival: Exam, name: str, rows: pl.DataFrame) -> Check:
        settings = self.params.deploy
        groupings = [*self._groupings, *watched_columns(self.test, settings.watch)]
        codes = as_codes(groupings, rows, settled=self.params.audit.bands)
        usual = slices_of(rows, groupings) | watched_conditions(rows, settings.watch)
        # Apart, so that a number's many values do not weaken the evidence about the others.
        check, by_value = (
            harms_no_group(new, rival, name, settings.margin, slices)
            for slices in (usual, slices_of(rows, codes))
        )
        return by_value if by_value.holds and not check.holds else check

    def _yardstick(self, live: int) -> Yardstick:
        folder, cache = self.registry.folder(live), self.workspace.cache
        yardstick = Yardstick.of(folder, self.candidate, self.exam, self._rows, cache)
        # Rows that it has seen flatter it, so a failure even on those is a real one.
        judged = yardstick.unseen | (yardstick.unseen.sum() < FEWEST_ROWS)
        judged &= has_groups(self.workspace, self.test, self.candidate.data.sensitive)
        own, sensitive = yardstick.own.take(judged), self.test.filter(judged)
        audit = audit_model(
            own.task,
            own.truth,
            own.scores,
            sensitive,
            self.params.audit,
            own.units,
            self._groupings,
        )
        # These two go by point values, which a few unseen rows would leave to chance.
        every = yardstick.own
        flaws = {
            "does not beat the trivial baseline": standards.beats_baseline(
                every, yardstick.baseline
            ),
            "misses scope.floor": standards.reaches_floor(every, self.params.scope.floor),
            "fails the fairness audit": standards.is_fair(audit, block_inconclusive=False),
        }
        for flaw, check in flaws.items():
            if check.outcome == "fail":
                raise NoYardstickError(flaw)
        if audit.verdict == "inconclusive" and self.params.deploy.block_inconclusive:
            raise NoYardstickError("is not shown to pass the fairness audit")
        return yardstick

    def _decides_otherwise(self, live: int) -> bool:
        """Whether the user has since asked for other decisions from much the same scores."""
        if not (lineage := self.registry.version(live).lineage) or not lineage.settings:
            return False
        then, now = lineage.settings, self.params.model_dump(mode="json", by_alias=True)
        keys = [("scope", "metric"), ("train", "threshold"), ("data", "positive")]
        return any(then[section].get(key) != now[section][key] for section, key in keys)

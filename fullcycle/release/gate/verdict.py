"""Puts a project's candidate through every check."""

from functools import cached_property

import numpy as np
import polars as pl

from fullcycle.analysis.fairness.audit import audit_model
from fullcycle.analysis.fairness.groups import fit_groupings
from fullcycle.bundle import Manifest
from fullcycle.release.gate import standards
from fullcycle.release.gate.comparison import FEWEST_ROWS, beats_live, harms_no_group
from fullcycle.release.gate.exam import Exam
from fullcycle.release.gate.watched import watched_slices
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
        self.test = pl.read_parquet(workspace.split("test"), glob=False)
        scores, units = np.load(workspace.test_scores), self.test[UNIT].to_numpy()
        self.exam = Exam(task, candidate.metric, task.encode(self.test), scores, units)

    def verdict(self, number: int, live: int | None) -> Verdict:
        answers = standards.answers_as_evaluated(
            self.registry.bundle(number), self.test, self.exam.scores
        )
        return Verdict(against=live, checks=[*self.standards(), answers, *self._against(live)])

    def standards(self) -> list[Check]:
        audit = AuditReport.load(self.workspace)
        return [
            standards.beats_baseline(self.exam, self.candidate.baseline),
            standards.reaches_floor(self.exam, self.params.scope.floor),
            standards.has_no_leak(ValidateReport.load(self.workspace)),
            standards.is_fair(audit, self.params.deploy.block_inconclusive),
        ]

    @cached_property
    def _learnt(self) -> pl.DataFrame:
        return pl.read_parquet(
            [self.workspace.split("train"), self.workspace.split("dev")], glob=False
        )

    @cached_property
    def _groupings(self) -> list[Grouping]:
        return fit_groupings(
            self._learnt.select(self.candidate.data.sensitive), self.params.audit.bands
        )

    def _against(self, live: int | None) -> list[Check]:
        settings = self.params.deploy
        # Before anything else, so that a mistake in the setting shows on the first run.
        slices = watched_slices(self.test, self._groupings, settings.watch)
        if live is None:
            return [Check(name="live", outcome="not_applicable", reason="No model was live.")]
        try:
            yardstick = self._yardstick(live)
        except NoYardstickError as flaw:
            reason = f"It was not compared with v{live}, which {flaw}."
            return [Check(name="live", outcome="not_applicable", reason=reason)]
        unseen = yardstick.unseen
        ground = "learnt from newer data" if yardstick.older else None
        if new_rule := self._decides_otherwise(live):
            ground = "follows the present metric and thresholds"
        slices = {where: rows[unseen[rows]] for where, rows in slices.items()}
        new, rival, name = self.exam, yardstick.aligned, f"v{live}"
        return [
            beats_live(
                new.take(unseen), rival.take(unseen), name, settings.margin, ground, not new_rule
            ),
            harms_no_group(new, rival, name, settings.margin, slices),
        ]

    def _yardstick(self, live: int) -> Yardstick:
        folder, rows = self.registry.folder(live), pl.concat([self._learnt, self.test])
        yardstick = Yardstick.of(folder, self.candidate, self.exam, rows, self.workspace.cache)
        # Rows that it has seen flatter it, so a failure even on those is a real one.
        judged = yardstick.unseen | (yardstick.unseen.sum() < FEWEST_ROWS)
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

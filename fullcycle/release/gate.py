"""The checks that a candidate must pass before it goes live."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from fullcycle.bundle import Bundle
from fullcycle.release.evidence import SEEN
from fullcycle.reports.audit import AuditReport
from fullcycle.reports.deploy import Check
from fullcycle.schema.columns import KEY, UNIT
from fullcycle.stats.intervals import p_above_zero

ALPHA = 0.05


@dataclass(frozen=True)
class Gate:
    candidate: Bundle
    test: pl.DataFrame
    scores: np.ndarray

    def beats_baseline(self) -> Check:
        trivial = self.candidate.baseline_scores(self.test.height)
        won = self._beats(trivial, np.ones(self.test.height, dtype=bool))
        reason = f"It is {'' if won else 'not '}clearly better than the trivial baseline."
        return Check(name="baseline", outcome="pass" if won else "fail", reason=reason)

    def is_fair(self, audit: AuditReport) -> Check:
        return Check(name="audit", outcome=audit.verdict, reason=audit.headline)

    def beats_live(self, folder: Path) -> Check:
        unseen = ~np.isin(self.test[KEY].to_numpy(), np.load(folder / SEEN))
        won = self._beats(Bundle.load(folder / "bundle").scores(self.test), unseen)
        reason = f"It is {'' if won else 'not '}clearly better than the live model."
        return Check(name="live", outcome="pass" if won else "fail", reason=reason)

    def _beats(self, rival: np.ndarray, rows: np.ndarray) -> bool:
        task, metric = self.candidate.task, self.candidate.manifest.metric
        truth = task.encode(self.test)[rows]
        lead = task.cost(metric, truth, rival[rows]) - task.cost(metric, truth, self.scores[rows])
        return p_above_zero(lead, self.test[UNIT].to_numpy()[rows]) < ALPHA

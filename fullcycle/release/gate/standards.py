"""The checks that a model passes or fails by itself, whatever is live."""

from pathlib import Path

import numpy as np
import polars as pl

from fullcycle.bundle import Bundle
from fullcycle.errors import listing
from fullcycle.release.gate.exam import Exam
from fullcycle.reports.audit import AuditReport
from fullcycle.reports.deploy import Check
from fullcycle.reports.validate import ValidateReport
from fullcycle.stats.estimate import figure

PROBE_ROWS = 64
# As a share of the scores' size. Rounding in float32 depends on the rest of the batch.
PROBE_TOLERANCE = 1e-3
_LEARN_MORE = (
    "Check that the labels belong to these rows, and see reports/analyze.json for what to improve."
)


def beats_baseline(exam: Exam, baseline: list[float], is_first: bool = True) -> Check:
    trivial = exam.answered(np.array(baseline))
    if not np.ptp(exam.scores, axis=0).any():
        reason = (
            "It gives every row the same answer: no model did better than the trivial baseline."
        )
        return Check(name="baseline", outcome="fail", reason=reason, next_step=_LEARN_MORE)
    own, other = exam.score, trivial.score
    scores = f"on {exam.rows:,} test rows"
    if own is not None and other is not None:
        scores = f"({exam.metric} {figure(own)} against {figure(other)} {scores})"
        # A constant answer can have a perfect recall, which nothing could beat.
        perfect = other == exam.task.metric(exam.metric).bounds[exam.sign > 0]
        if (own - other) * exam.sign <= 0 and not perfect:
            reason = f"It does not beat the trivial baseline {scores}."
            return Check(name="baseline", outcome="fail", reason=reason, next_step=_LEARN_MORE)
    doubts = {"could be chance": trivial}
    if is_first:
        # A better constant is no reason to start serving. In service, it follows a moving rate.
        doubts["may come from a better constant alone"] = exam.answered(exam.scores.mean(axis=0))
    for doubt, rival in doubts.items():
        if not (exam.beats(rival) or exam.outscores(rival)):
            return Check(
                name="baseline",
                outcome="inconclusive",
                reason=f"Its lead over the trivial baseline {doubt} {scores}.",
                next_step=f"More labelled rows would tell. {_LEARN_MORE}",
            )
    return Check(name="baseline", outcome="pass", reason=f"It beats the trivial baseline {scores}.")


def reaches_floor(exam: Exam, floor: float | None) -> Check:
    if floor is None:
        return Check(name="floor", outcome="not_applicable", reason="scope.floor is not set.")
    if (score := exam.score) is None:
        return Check(
            name="floor",
            outcome="inconclusive",
            reason=f"The test rows are too alike to measure {exam.metric} against scope.floor.",
            next_step="Add labelled rows of every kind, or raise split.test.",
        )
    reached = (score - floor) * exam.sign >= 0
    said = "reaches" if reached else "misses"
    return Check(
        name="floor",
        outcome="pass" if reached else "fail",
        reason=f"Its {exam.metric} of {figure(score)} {said} the floor of {floor:g}.",
        next_step=None if reached else "Try `fullcycle improve`, or reconsider scope.floor.",
    )


def has_no_leak(validation: ValidateReport) -> Check:
    leaks = [finding for finding in validation.findings if finding.kind in ("leak", "formula")]
    if not leaks:
        return Check(name="leaks", outcome="pass", reason="No leak finding is open.")
    return Check(
        name="leaks",
        outcome="fail",
        reason=f"{listing(name for leak in leaks for name in leak.columns)} may leak the target.",
        next_step="Add each such column to data.ignore or, if it is sound, to validate.allow.",
    )


def is_fair(audit: AuditReport, block_inconclusive: bool) -> Check:
    check = Check(name="audit", outcome=audit.verdict, reason=audit.headline)
    if audit.verdict == "fail":
        workable = [remedy.advice for remedy in audit.remedies if remedy.best]
        otherwise = "Look at these groups' data in reports/audit.json, or try train.fairness."
        check.reason += f" {audit.deciding[0].summary}"
        check.next_step = workable[0] if workable else otherwise
    elif audit.verdict == "inconclusive" and block_inconclusive:
        check.reason += f" {audit.deciding[0].summary}"
        check.next_step = "Add rows of these groups, or turn deploy.block_inconclusive off."
    return check


def answers_as_evaluated(bundle: Path, test: pl.DataFrame, scores: np.ndarray) -> Check:
    """Loads the stored copy as a server would, and asks it about a batch and a single row."""
    probe = np.unique(np.linspace(0, test.height - 1, PROBE_ROWS).astype(int))
    try:
        model = Bundle.load(bundle)
        again = np.vstack([model.score_with_warnings(test[r]).scores for r in (probe, probe[:1])])
        model.answers(again)
        difference = np.abs(again - scores[np.append(probe, probe[0])]).max()
    except Exception as error:  # whatever stops it here would stop it in the server
        reason = f"It does not load and answer: {error}"
    else:
        if np.isfinite(scores).all() and difference <= PROBE_TOLERANCE * np.abs(scores).max():
            reason = f"It loads, and answers {len(probe)} test rows as it did in evaluation."
            return Check(name="answers", outcome="pass", reason=reason)
        reason = f"Its answers differ from those in evaluation by up to {difference:.3g}."
    next_step = "Run `dvc repro --force train` to make it again."
    return Check(name="answers", outcome="fail", reason=reason, next_step=next_step)

"""Compares a canary or shadow with the live model on labelled traffic, and ends the trial."""

from typing import Literal

import numpy as np
import polars as pl

from fullcycle.bundle import MANIFEST, Manifest
from fullcycle.monitoring.log import LABEL, PredictionLog
from fullcycle.monitoring.log.reading import labels_before, read_labelled
from fullcycle.release.history import BY_GATE, Trial
from fullcycle.release.registry import Registry
from fullcycle.stats.estimate import Estimate
from fullcycle.stats.measure import Measure
from fullcycle.storage import Record
from fullcycle.workspace import Workspace

ALPHA = 0.05
LEAST_LABELS = 200
_TIGHTEST_AT = 1000

Verdict = Literal["promote", "withdraw", "wait"]


class TrialStanding(Record):
    trial: Trial
    labelled: int
    gain: Estimate | None
    """How much lower its loss is than the live model's, as a share of that."""
    verdict: Verdict

    @property
    def summary(self) -> str:
        who, gain = f"The {self.trial.mode} v{self.trial.version}", self.gain
        if gain is None:
            return f"{who} has {self.labelled:,} labelled rows, and needs at least {LEAST_LABELS}."
        finding = {
            "promote": "is at least as good as",
            "withdraw": "is worse than",
            "wait": "needs more labels to be told from",
        }[self.verdict]
        return (
            f"{who} {finding} v{self.trial.live}: on {self.labelled:,} labelled rows its loss "
            f"differs by {(-gain).in_percent()}."
        )


def review_trial(workspace: Workspace) -> TrialStanding | None:
    """The standing of the trial, which is then ended if it is automatic and the labels decide."""
    standing, registry = trial_standing(workspace), Registry(workspace.registry)
    if standing and standing.trial.automatic and standing.verdict != "wait":
        with registry.changing():
            if registry.history().trial != standing.trial:
                return None
            if standing.verdict == "promote":
                origin = f"{BY_GATE} " if standing.trial.reason.startswith(BY_GATE) else ""
                registry.make_live(standing.trial.version, "promote", origin + standing.summary)
            else:
                registry.withdraw_trial(standing.summary)
    return standing


def trial_standing(workspace: Workspace) -> TrialStanding | None:
    registry = Registry(workspace.registry)
    if not (trial := registry.history().trial):
        return None
    old, new = (Manifest.read(registry.bundle(v) / MANIFEST) for v in (trial.live, trial.version))
    labels, old_scores, new_scores = _scored_by_both(PredictionLog.of(workspace), trial)
    usable = old.data.task.knows(labels) & new.data.task.knows(labels)
    if (rows := int(usable.sum())) < LEAST_LABELS:
        return TrialStanding(trial=trial, labelled=rows, gain=None, verdict="wait")
    live, tried = (
        task.cost(new.metric, task.encode(labels.filter(usable).to_frame(task.targets[0])), scores)
        for task, scores in (
            (old.data.task, np.vstack(old_scores)[usable]),
            (new.data.task, np.vstack(new_scores)[usable]),
        )
    )
    gain, verdict = judge(live, tried, workspace.params.deploy.margin)
    return TrialStanding(trial=trial, labelled=rows, gain=gain, verdict=verdict)


def judge(live: Measure, tried: Measure, margin: float) -> tuple[Estimate, Verdict]:
    """The interval is a confidence sequence, so it may be looked at after every new label.

    It is the normal mixture of Waudby-Smith et al., "Time-uniform central limit theory".
    """
    gain = (live - tried) * (1 / max(live.value, 1e-12))
    surprise = -2 * np.log(ALPHA)
    time = len(gain.influence) * (surprise + np.log(surprise + 1)) / _TIGHTEST_AT
    reach = gain.standard_error()[0] * np.sqrt((1 + 1 / time) * (np.log(time + 1) + surprise))
    found = Estimate(value=gain.value, low=gain.value - reach, high=gain.value + reach)
    # Within the margin comes first: a difference can be certain and still too small to matter.
    if found.low >= -margin:
        return found, "promote"
    return found, "withdraw" if found.high < 0 else "wait"


def _scored_by_both(
    log: PredictionLog, trial: Trial
) -> tuple[pl.Series, list[np.ndarray], list[np.ndarray]]:
    labels = pl.Series(dtype=pl.String)
    scores: dict[int, list[np.ndarray]] = {trial.live: [], trial.version: []}
    for version, rival in [(trial.live, trial.version), (trial.version, trial.live)]:
        cursor = labels_before(log, version, trial.at)
        while (found := read_labelled(log, version, cursor, rival=rival)).rival_scores is not None:
            cursor = found.cursor
            labels.append(found.rows[LABEL])
            scores[version].append(found.scores)
            scores[rival].append(found.rival_scores)
    return labels, scores[trial.live], scores[trial.version]

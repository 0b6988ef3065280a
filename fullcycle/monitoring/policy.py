"""Decides, from the alerts and the new labels, whether to wait, label, retrain or roll back."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from fullcycle.monitoring.history import History
from fullcycle.params.retrain import Retrain
from fullcycle.reports.monitor import Alert, Plan
from fullcycle.storage import Record

_HARM = ("performance", "calibration")
_UNCONFIRMED = ("estimated_performance", "drift", "joint_drift", "prediction_drift")


class LastRetraining(Record):
    at: datetime | None = None
    labels: int = 0
    """The log's count of labels when the snapshot was taken."""
    held_out: int = 0
    live: int | None = None
    """The version that was live before it."""

    @classmethod
    def of(cls, history: History) -> LastRetraining:
        return history.recall("retraining", cls())

    def save(self, history: History) -> None:
        history.remember("retraining", self)


@dataclass(frozen=True)
class Situation:
    alerts: Sequence[Alert]
    new_labels: int
    learnt_rows: int
    last: datetime | None
    now: datetime
    sign_of_harm: str | None = None
    last_was_in_vain: bool = False
    on_trial: bool = False
    drift_is_labelled: bool = False
    """Whether enough labels to measure harm have come since the newest drift began."""


def decide(seen: Situation, settings: Retrain, scheduled: bool = False) -> Plan:
    about = {alert.kind: alert for alert in seen.alerts}
    if (worse := about.get("worse_than_previous")) and settings.roll_back:
        return Plan(action="roll_back", reason=worse.change)
    harms = [*(about[kind].change for kind in _HARM if kind in about), seen.sign_of_harm]
    causes = [harm for harm in harms if harm is not None and settings.on_harm]
    if settings.growth is not None and seen.new_labels >= settings.growth * seen.learnt_rows:
        causes.append(f"The model learnt from only {seen.learnt_rows:,} rows.")
    if scheduled:
        causes.append("Retraining is scheduled.")
    has = f"{seen.new_labels:,} labels are new"
    if causes and seen.new_labels >= settings.min_labels:
        if seen.on_trial:
            return Plan(reason="Retraining waits for the version on trial to be decided.")
        pause = settings.cool_down * (2 if seen.last_was_in_vain else 1)
        if seen.last and seen.now < (end := seen.last + pause):
            return Plan(reason=f"Retraining is cooling down until {end:%Y-%m-%d %H:%M} UTC.")
        return Plan(action="retrain", reason=f"Retraining is due, and {has}. {causes[0]}")
    if about.keys() & _HARM and seen.new_labels < settings.min_labels:
        need = f"Retraining needs {settings.min_labels:,} new labels, and has {seen.new_labels:,}."
    elif about.keys() & _UNCONFIRMED and not seen.drift_is_labelled:
        need = "Only labels can tell whether the drift does harm."
    else:
        return Plan(reason=f"Nothing calls for retraining; {has}.")
    return Plan(
        action="label",
        reason=f"{need} `fullcycle monitor --to-label FILE` writes the most useful rows to label.",
    )

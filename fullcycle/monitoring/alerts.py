"""Opens an alert once, keeps it up to date, and resolves it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from fullcycle.monitoring.history import History
from fullcycle.reports.monitor import Alert, Finding, Kind
from fullcycle.storage import Record

Key = tuple[Kind, str | None]


@dataclass
class Evidence:
    """An alert that is neither found nor cleared stays as it is."""

    found: list[Finding] = field(default_factory=list)
    cleared: list[Key] = field(default_factory=list)

    def __add__(self, other: Evidence) -> Evidence:
        return Evidence(self.found + other.found, self.cleared + other.cleared)


def record(history: History, version: int, evidence: Evidence, at: datetime) -> None:
    raised = {(a.kind, a.column): a for a in history.alerts(only_open=True) if a.version == version}
    for finding in evidence.found:
        if known := raised.pop((finding.kind, finding.column), None):
            history.save_alert(known.model_copy(update=dict(finding)))
        else:
            [(last,)] = history.query("SELECT coalesce(max(id), 0) FROM alerts")
            _announce(history, Alert(**dict(finding), id=last + 1, version=version, opened=at))
    resolve(history, [raised[key] for key in evidence.cleared if key in raised], at)


def resolve(history: History, alerts: Sequence[Alert], at: datetime) -> None:
    for alert in alerts:
        _announce(history, alert.model_copy(update={"resolved": max(at, alert.opened)}))


def deliver(history: History, channel: str, send: Callable[[list[Alert]], None]) -> None:
    """Hand `send` the openings and resolutions that this channel has not had. It may raise."""
    sent = history.recall(f"sent to {channel}", _Sent())
    query = "SELECT number, alert FROM notices WHERE number > ? ORDER BY number"
    if waiting := history.query(query, sent.notices):
        send([Alert.model_validate_json(alert) for _, alert in waiting])
        history.remember(f"sent to {channel}", _Sent(notices=waiting[-1][0]))


class _Sent(Record):
    notices: int = 0


def _announce(history: History, alert: Alert) -> None:
    history.save_alert(alert)
    history.query("INSERT INTO notices (alert) VALUES (?)", alert.model_dump_json())

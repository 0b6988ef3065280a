"""Tells Prefect what happened, for its event feed and the user's automations."""

from typing import Any

from prefect.events import emit_event

from fullcycle.monitoring.alerts import deliver
from fullcycle.monitoring.history import History
from fullcycle.reports.monitor import Alert
from fullcycle.workspace import Workspace


def emit(workspace: Workspace, event: str, payload: dict[str, Any]) -> None:
    resource = {
        "prefect.resource.id": f"fullcycle.project.{workspace.root}",
        "prefect.resource.name": workspace.root.name,
    }
    emit_event(f"fullcycle.{event}", resource, payload=payload)


def emit_alerts(workspace: Workspace) -> None:
    def send(alerts: list[Alert]) -> None:
        for alert in alerts:
            event = "alert.resolved" if alert.resolved else "alert.opened"
            emit(workspace, event, alert.model_dump(mode="json"))

    with History.of(workspace) as history:
        deliver(history, "prefect", send)

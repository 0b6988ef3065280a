"""What `fullcycle up` is running, for the dashboard to read without Prefect."""

from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Self

from fullcycle.storage import Document, Record
from fullcycle.workspace import Workspace

REFRESH = timedelta(seconds=5)


class Scheduled(Record):
    flow: str
    """`monitor`, `retrain` or `cycle`."""
    when: str
    next_run: datetime | None
    url: str
    """The deployment's page in Prefect."""


class Schedules(Document):
    prefect_url: str
    flows: list[Scheduled]
    written: datetime

    @classmethod
    def of(cls, workspace: Workspace) -> Self | None:
        """None unless the schedules are running now."""
        if not (path := cls.path(workspace)).exists():
            return None
        found = cls.read(path)
        return found if datetime.now(UTC) - found.written < 12 * REFRESH else None

    @staticmethod
    def path(workspace: Workspace) -> Path:
        return workspace.cache / "schedules.json"

"""What every stage's report can do."""

from pathlib import Path
from typing import ClassVar, Literal, Self

from fullcycle.storage import Document
from fullcycle.workspace import Workspace

Outcome = Literal["pass", "fail", "inconclusive", "not_applicable"]


class Report(Document):
    """Stored as reports/<stage>.json. It holds no date, which would make later stages stale."""

    stage: ClassVar[str]

    @property
    def headline(self) -> str:
        """The result in one plain sentence."""
        raise NotImplementedError

    @property
    def notes(self) -> list[str]:
        """What else the user should know or do, the most important first."""
        return []

    @property
    def blocker(self) -> str | None:
        """Why the run must stop here, if it must."""
        return None

    def save(self, workspace: Workspace) -> None:
        self.write(workspace.reports / f"{self.stage}.json")

    @classmethod
    def load(cls, workspace: Workspace) -> Self:
        return cls.kept_in(workspace.root)

    @classmethod
    def kept_in(cls, folder: Path) -> Self:
        """From a project's folder, or a version's."""
        return cls.read(folder / "reports" / f"{cls.stage}.json")

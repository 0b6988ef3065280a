"""Immutable versions of the model, and the history of which one is live.

It imports nothing heavy, because every run of `deploy` asks it for its revision.
"""

import getpass
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from fullcycle.errors import FullcycleError
from fullcycle.storage import Document, Record, digest, locked, make_private_folder, replacing


class Version(Document):
    number: int
    digest: str
    """Of the bundle. The same model is registered only once."""
    created: datetime


class Event(Record):
    action: Literal["promote", "rollback"]
    version: int
    """The version that is live from then on."""
    replaced: int | None
    reason: str
    by: str
    at: datetime


class History(Document):
    events: list[Event] = []

    @property
    def live(self) -> int | None:
        return self.events[-1].version if self.events else None

    def withdrew(self, version: int) -> bool:
        """Whether the last thing to happen to this version was a rollback."""
        about = [each for each in self.events if version in (each.version, each.replaced)]
        return bool(about) and about[-1].action == "rollback" and about[-1].replaced == version


class Registry:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._history = root / "history.json"

    def history(self) -> History:
        return History.read(self._history) if self._history.exists() else History()

    def revision(self) -> str:
        """Changes whenever the registry does."""
        return digest(self._history, *sorted(self.root.glob("v*/version.json")))

    def live(self) -> int:
        if (live := self.history().live) is None:
            raise FullcycleError(
                "No model is live yet. Run `dvc repro`; if the model is then held back, "
                "`fullcycle status` says why."
            )
        return live

    def folder(self, version: int) -> Path:
        return self.root / f"v{version}"

    def bundle(self, version: int) -> Path:
        return self.folder(version) / "bundle"

    def versions(self) -> list[Version]:
        found = (Version.read(path) for path in self.root.glob("v*/version.json"))
        return sorted(found, key=lambda version: version.number)

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Hold this around a decision and the change that follows from it."""
        with locked(make_private_folder(self.root) / ".lock"):
            yield

    def register(self, bundle: Path, attach: Callable[[Path], None]) -> int:
        """Store a bundle as a new version. `attach` adds other files to the version's folder."""
        versions, content = self.versions(), digest(bundle)
        for version in versions:
            if version.digest == content:
                return version.number
        number = versions[-1].number + 1 if versions else 1
        with replacing(self.folder(number)) as scratch:
            shutil.copytree(bundle, scratch / "bundle", copy_function=shutil.copyfile)
            attach(scratch)
            Version(number=number, digest=content, created=datetime.now(UTC)).write(
                scratch / "version.json"
            )
        return number

    def make_live(self, version: int, action: Literal["promote", "rollback"], reason: str) -> None:
        history, now = self.history(), datetime.now(UTC)
        event = Event(
            action=action,
            version=version,
            replaced=history.live,
            reason=reason,
            by=getpass.getuser(),
            at=now,
        )
        History(events=[*history.events, event]).write(self._history)

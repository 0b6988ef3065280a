"""Immutable versions of the model, and the history of which one is live.

It imports nothing heavy, because every run of `deploy` asks it for its revision. Each change is
one rename, so a reader sees the state before it or after it.
"""

import getpass
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from fullcycle.errors import FullcycleError
from fullcycle.release.history import Action, Ending, Event, History, Mode, Trial
from fullcycle.release.lineage import Lineage
from fullcycle.storage import Document, digest, locked, make_private_folder, replacing
from fullcycle.workspace import Workspace


class Version(Document):
    number: int
    digest: str
    """Of the bundle. The same model is registered only once."""
    created: datetime
    lineage: Lineage | None = None


class Registry:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._history = root / "history.json"

    def history(self) -> History:
        return History.read(self._history) if self._history.exists() else History()

    def revision(self) -> str:
        """Changes whenever the registry does."""
        return digest(self._history, *sorted(self.root.glob("v*/version.json")))

    def stamp(self) -> tuple[int, ...]:
        """Changes whenever the history does, and is cheap enough to ask for all the time."""
        try:
            file = self._history.stat()
        except OSError:
            return ()
        return file.st_ino, file.st_mtime_ns, file.st_size

    def live(self) -> int:
        if (live := self.history().live) is None:
            raise FullcycleError(
                "No model is live yet. Run `dvc repro`; if the model is then held back, "
                "`fullcycle status` says why."
            )
        return live

    def chosen(self, version: int | None) -> int:
        """That version, if the registry has it. By default the live one."""
        return self.live() if version is None else self.version(version).number

    def folder(self, version: int) -> Path:
        return self.root / f"v{version}"

    def bundle(self, version: int) -> Path:
        return self.folder(version) / "bundle"

    def versions(self) -> list[Version]:
        found = (Version.read(path) for path in self.root.glob("v*/version.json"))
        return sorted(found, key=lambda version: version.number)

    def version(self, number: int) -> Version:
        if not self.folder(number).exists():
            raise FullcycleError(
                f"The registry has no v{number}. `fullcycle models list` shows what it has."
            )
        return Version.read(self.folder(number) / "version.json")

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Hold this around a decision and the change that follows from it."""
        with locked(make_private_folder(self.root) / ".lock"):
            yield

    def register(self, bundle: Path, attach: Callable[[Path], None]) -> int:
        """Store a bundle as a new version. `attach` adds other files to the version's folder."""
        content = digest(bundle)
        history = self.history()
        numbers = history.pruned | {each.digest: each.number for each in self.versions()}
        # A version whose folder was lost keeps its number, or another model would be live unjudged.
        taken = [*numbers.values(), *(each.version for each in history.events)]
        taken += [each.version for each in history.trials]
        number = numbers.get(content, max(taken, default=0) + 1)
        if self.folder(number).exists():
            if digest(self.bundle(number)) != content:
                self._restore(number, bundle)
            return number
        lineage = Lineage.of(Workspace(self.root.parent))
        version = Version(number=number, digest=content, created=datetime.now(UTC), lineage=lineage)
        with replacing(self.folder(number)) as scratch:
            shutil.copytree(bundle, scratch / "bundle", copy_function=shutil.copyfile)
            attach(scratch)
            version.write(scratch / "version.json")
        return number

    def make_live(self, version: int, action: Action, reason: str) -> None:
        self._require_intact(version)
        history = self.history()
        event = Event(action=action, version=version, replaced=history.live, **signed(reason))
        if trial := history.trial:
            displaced = "withdrawn" if action == "rollback" else "superseded"
            outcome = "promoted" if trial.version == version else displaced
            trial.ending = Ending(outcome=outcome, **signed(reason))
        history.events.append(event)
        history.write(self._history)

    def roll_back(self, reason: str) -> int:
        live = self.live()
        if (version := self.history().fallback) is None:
            raise FullcycleError(f"There is no version from before v{live} to go back to.")
        self.make_live(version, "rollback", reason)
        return version

    def start_trial(
        self, version: int, mode: Mode, share: float, reason: str, automatic: bool = True
    ) -> None:
        self._require_intact(version)
        history, live = self.history(), self.live()
        if version == live:
            raise FullcycleError(f"v{version} is already live.")
        if history.trial:
            history.trial.ending = Ending(outcome="superseded", **signed(reason))
        terms: dict[str, Any] = {"mode": mode, "share": share, "automatic": automatic}
        history.trials.append(Trial(version=version, live=live, **terms, **signed(reason)))
        history.write(self._history)

    def withdraw_trial(self, reason: str) -> int:
        history = self.history()
        if not (trial := history.trial):
            raise FullcycleError("No version is on trial.")
        trial.ending = Ending(outcome="withdrawn", **signed(reason))
        history.write(self._history)
        return trial.version

    def delete(self, version: Version) -> None:
        history = self.history()
        history.pruned[version.digest] = version.number
        history.write(self._history)
        shutil.rmtree(self.folder(version.number).rename(self.root / f".{version.digest}"))

    def _require_intact(self, number: int) -> None:
        if self.version(number).digest != digest(self.bundle(number)):
            raise FullcycleError(
                f"{self.bundle(number)} is damaged: it has changed since it was registered. "
                "Restore it, or choose another version."
            )

    def _restore(self, number: int, bundle: Path) -> None:
        shutil.rmtree(self.bundle(number), ignore_errors=True)
        with replacing(self.bundle(number)) as scratch:
            shutil.copytree(bundle, scratch, copy_function=shutil.copyfile)


class ExportedRegistry(Registry):
    """The one version in a folder that `models export` wrote."""

    def folder(self, version: int) -> Path:
        return self.root


def signed(reason: str) -> dict[str, Any]:
    try:
        user = getpass.getuser()
    except KeyError, OSError:  # a container's user may have no name
        user = "unknown"
    return {"reason": reason, "by": user, "at": datetime.now(UTC)}

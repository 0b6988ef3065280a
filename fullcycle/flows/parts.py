"""A long-lived child process that is started again if it dies, and ended with all its children."""

import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from fullcycle.flows.guardian import end, guard_children, with_descendants

_GRACE_SECONDS = 10
_LONGEST_PAUSE = 60


@dataclass
class Part:
    name: str
    arguments: Sequence[str]
    """For Python."""
    folder: Path
    environment: dict[str, str]
    log: Path
    _process: subprocess.Popen[bytes] | None = None
    _family: set[psutil.Process] = field(default_factory=set)
    _started: float = 0
    _pause: float = 0

    def start(self) -> None:
        guard_children()
        self.log.parent.mkdir(parents=True, exist_ok=True)
        with self.log.open("ab" if self._process else "wb") as log:
            # In a session of its own it misses the terminal's Ctrl-C, so parts stop in order.
            self._process = subprocess.Popen(
                [sys.executable, *self.arguments],
                cwd=self.folder,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self._started = time.monotonic()

    def is_alive(self) -> bool:
        """Also notes its descendants, which can no longer be found once it is dead."""
        if not self._process or self._process.poll() is not None:
            return False
        with suppress(psutil.Error):
            self._family = with_descendants({*self._family, psutil.Process(self._process.pid)})
        return True

    def revive(self) -> bool:
        """Start it again if it is dead, after a pause that grows while it keeps dying."""
        age = time.monotonic() - self._started
        if self.is_alive() or age < self._pause:
            return False
        self._pause = 1 if age > 2 * _LONGEST_PAUSE else min(2 * self._pause + 1, _LONGEST_PAUSE)
        self.stop()
        self.start()
        return True

    def stop(self) -> None:
        self.is_alive()
        end(list(self._family), _GRACE_SECONDS)
        self._family.clear()
        if self._process:
            self._process.wait()

    @property
    def last_words(self) -> str:
        lines = self.log.read_text(errors="replace").strip().splitlines()
        return lines[-1].removeprefix("Error: ") if lines else "It printed nothing."

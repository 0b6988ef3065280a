"""A process that ends a command's descendants if the command is killed and cannot end them."""

import atexit
import os
import subprocess
import sys
import time
from contextlib import suppress
from functools import cache

import psutil

_POLL_SECONDS = 0.25
_GRACE_SECONDS = 5


@cache
def guard_children() -> None:
    # Run by its path it imports nothing of ours. In its own session it misses a group's kill.
    guardian = subprocess.Popen(
        [sys.executable, "-P", __file__, str(os.getpid())],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    atexit.register(guardian.wait)
    atexit.register(guardian.kill)


def end(processes: list[psutil.Process], grace: float = _GRACE_SECONDS) -> None:
    """Ask them to end, and kill those that do not."""
    for signal in (psutil.Process.terminate, psutil.Process.kill):
        for process in processes:
            with suppress(psutil.Error):
                signal(process)
        deadline = time.monotonic() + grace
        while (processes := list(filter(_is_running, processes))) and time.monotonic() < deadline:
            time.sleep(0.05)


def with_descendants(processes: set[psutil.Process]) -> set[psutil.Process]:
    """Those that still run. Once a process is dead its descendants can no longer be found."""
    family: set[psutil.Process] = set()
    for process in sorted(filter(_is_running, processes), key=psutil.Process.create_time):
        if process not in family:
            with suppress(psutil.Error):
                family |= {process, *process.children(recursive=True)}
    return family


def _is_running(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


if __name__ == "__main__":
    command = psutil.Process(int(sys.argv[1]))
    family = {command}
    while command in (family := with_descendants(family)):
        time.sleep(_POLL_SECONDS)
    end(list(family - {psutil.Process()}))

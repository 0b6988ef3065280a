"""Reads DVC's stage graph, and runs its commands as child processes."""

import os
import subprocess
import sys
import sysconfig
from collections.abc import Callable
from contextlib import suppress
from graphlib import TopologicalSorter
from pathlib import Path

import psutil
from dvc.exceptions import DvcException
from dvc.repo import Repo

from fullcycle.errors import FullcycleError
from fullcycle.flows.guardian import guard_children

_running: set[int] = set()


def stage_graph(root: Path) -> dict[str, list[str]]:
    """Each stage with the stages it waits for, in an order in which they can run."""
    _mend_lock_list(root)
    try:
        with Repo(str(root)) as repo:
            graph = repo.index.graph
            needs = {s.addressing: [each.addressing for each in graph[s]] for s in graph}
    except DvcException as error:
        raise FullcycleError(f"DVC cannot read this project: {error}") from None
    return {name: needs[name] for name in TopologicalSorter(needs).static_order()}


def _mend_lock_list(root: Path) -> None:
    """DVC rewrites this file in place. A kill or a full disk leaves it empty, and DVC stuck."""
    path = root / ".dvc" / "tmp" / "rwlock"
    if path.exists() and not path.stat().st_size:
        path.unlink()


def dvc(root: Path, *arguments: str, on_line: Callable[[str], None] = lambda line: None) -> str:
    """Returns what the command printed."""
    # The stages call `fullcycle`, which is not on PATH unless the environment is activated.
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ.get("PATH", "")
    lines = []
    guard_children()
    with subprocess.Popen(
        [sys.executable, "-m", "dvc", "--wait-for-lock", *arguments],
        cwd=root,
        env=os.environ | {"PATH": path, "PYTHONUNBUFFERED": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    ) as process:
        _running.add(process.pid)
        for line in process.stdout or ():
            lines.append(line)
            on_line(line.strip())
    _running.discard(process.pid)
    if process.returncode:
        own = [line for line in lines if not line.startswith(("Running stage", "> "))]
        raise FullcycleError("".join(own).strip().removeprefix("Error: "))
    return "".join(lines)


def stop_all() -> None:
    """End the running commands with their stages, which would otherwise outlive DVC."""
    for pid in list(_running):
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(pid)
            for process in [*parent.children(recursive=True), parent]:
                process.terminate()

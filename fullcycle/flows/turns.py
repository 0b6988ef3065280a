"""Keeps runs on one project from overlapping, and scheduled ones from piling up."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from prefect import State
from prefect.runtime import flow_run
from prefect.states import Completed

from fullcycle.errors import FullcycleError
from fullcycle.storage import locked, write_text
from fullcycle.workspace import Workspace


@contextmanager
def turn(workspace: Workspace, flow: str, scheduled: bool) -> Iterator[bool]:
    """Whether to go ahead. A run that a person started is refused instead of waiting.

    A scheduled run waits, unless another of its flow is under way or began after it was due.
    """
    lock, began = workspace.cache / "run.lock", workspace.cache / f"{flow}.began"
    with ExitStack() as held:
        if not scheduled:
            busy = f"Another run is in progress in {workspace.root}. Wait for it to end."
            held.enter_context(locked(lock, busy))
            yield True
            return
        try:
            held.enter_context(locked(workspace.cache / f"{flow}.waiting", "busy"))
            due = flow_run.scheduled_start_time.timestamp()
            needed = not began.exists() or float(began.read_text()) < due
        except FullcycleError:
            needed = False
        if needed:
            held.enter_context(locked(lock))
            write_text(began, str(time.time()))
        yield needed


def skipped(why: str = "Another run does the same work.") -> State:
    return Completed(name="Skipped", message=why)

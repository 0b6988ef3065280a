"""Runs one stage for DVC."""

import hashlib
from importlib import import_module

from fullcycle.errors import FullcycleError, listing
from fullcycle.reports.base import Report
from fullcycle.stages.fingerprints import write_fingerprints
from fullcycle.stages.graph import Stage
from fullcycle.stages.unseen import UNSEEN
from fullcycle.storage import write_text
from fullcycle.workspace import Workspace


def run_stage(workspace: Workspace, name: str) -> Report | None:
    """Returns the stage's report, or None if it has none or there was nothing to do."""
    stage = Stage.read(workspace.root, name)
    inputs = stage.inputs()
    # Taken before the work, so that whatever changes meanwhile is noticed next time.
    unseen = UNSEEN[name](workspace) if name in UNSEEN else None
    memo = workspace.cache / f"{name}.done"

    def state() -> str:
        return hashlib.sha256(repr((inputs, unseen, stage.outputs())).encode()).hexdigest()

    if unseen is not None and memo.exists() and memo.read_text() == state():
        return None
    workspace.artifacts.mkdir(exist_ok=True)
    if name == "collect":
        write_fingerprints(workspace)
    report: Report | None = import_module(f"fullcycle.stages.{name}").run(workspace)

    # DVC would record the new input against the old output, and call it up to date.
    if changed := [key for key, now in stage.inputs().items() if now != inputs[key]]:
        raise FullcycleError(f"{listing(changed)} changed while {name} was running. Run it again.")
    if report:
        report.save(workspace)
        if report.blocker:
            raise FullcycleError(report.blocker)
    if unseen is not None:
        write_text(memo, state())
    return report

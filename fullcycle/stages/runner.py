"""Runs one stage for DVC."""

import hashlib
from contextlib import AbstractContextManager
from importlib import import_module

from fullcycle import cluster
from fullcycle.errors import FullcycleError, listing, require_known
from fullcycle.reports.base import Report
from fullcycle.stages.fingerprints import write_fingerprints
from fullcycle.stages.graph import STAGES, Stage
from fullcycle.stages.unseen import UNSEEN
from fullcycle.storage import locked, write_text
from fullcycle.workspace import Workspace


def run_stage(workspace: Workspace, name: str) -> Report | None:
    """Returns the stage's report, or None if it has none or there was nothing to do."""
    require_known(name, STAGES, "stage", "fullcycle stage")
    graph = Stage.read_all(workspace.root)
    if name == "collect":
        # A stage outlives a DVC that is killed, and would write over what this run makes.
        for each in STAGES:
            with _alone(workspace, each):
                pass
    with _alone(workspace, name):
        report = _run_if_needed(workspace, graph[name])
        if name == "collect":
            write_fingerprints(workspace, graph.values())
    return report


def _alone(workspace: Workspace, name: str) -> AbstractContextManager[None]:
    waiting = f"Waiting for {name} of an earlier run to end."
    return locked(workspace.stage_locks / name, waiting=waiting)


def _run_if_needed(workspace: Workspace, stage: Stage) -> Report | None:
    name, inputs = stage.name, stage.inputs()
    # Taken before the work, so that whatever changes meanwhile is noticed next time.
    unseen = UNSEEN[name](workspace) if name in UNSEEN else None
    memo = workspace.cache / f"{name}.done"

    def state() -> str:
        return hashlib.sha256(repr((inputs, unseen, stage.outputs())).encode()).hexdigest()

    if unseen is not None and memo.exists() and memo.read_bytes() == state().encode():
        return None
    workspace.artifacts.mkdir(exist_ok=True)
    with cluster.using(workspace.params.cluster):
        report: Report | None = import_module(f"fullcycle.stages.{name}").run(workspace)

    # DVC would record the new input against the old output, and call it up to date.
    if changed := [key for key, now in stage.inputs().items() if now != inputs[key]]:
        raise FullcycleError(f"{listing(changed)} changed while {name} was running. Run it again.")
    if report:
        report.save(workspace)
        if report.blocker:
            raise FullcycleError(report.blocker)
    # A stage that changed what it reads has work to do again if that is undone.
    if unseen is not None and unseen == UNSEEN[name](workspace):
        write_text(memo, state())
    return report

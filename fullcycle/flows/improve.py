"""The iterative loop as a Prefect flow."""

import hashlib
from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path

from prefect import flow

from fullcycle.flows.dvc import stop_all
from fullcycle.flows.experiments import Experiments
from fullcycle.flows.sandbox import require_commit, sandbox
from fullcycle.flows.server import prefect_server
from fullcycle.improvement.loop import search
from fullcycle.improvement.pins import check_pins
from fullcycle.reports.improve import ImproveReport, Trial
from fullcycle.stages.fingerprints import fingerprints
from fullcycle.stages.unseen import UNSEEN
from fullcycle.storage import locked
from fullcycle.workspace import Workspace

_listener: ContextVar[Callable[[Trial], None]] = ContextVar("listener")


def run_improve(
    workspace: Workspace, restart: bool, on_trial: Callable[[Trial], None]
) -> ImproveReport:
    # Refuse before Prefect starts.
    check_pins(workspace.params)
    require_commit(workspace.root)
    if restart:
        workspace.improvements.unlink(missing_ok=True)
    _listener.set(on_trial)
    with prefect_server():
        return improve(str(workspace.root))


@flow(name="fullcycle-improve")
def improve(project: str) -> ImproveReport:
    workspace = Workspace(Path(project))
    busy = f"Another run is in progress in {project}."
    with locked(workspace.cache / "run.lock", busy), sandbox(workspace) as copy:
        lab, path, inputs = Experiments(workspace, copy), workspace.improvements, _inputs(workspace)
        try:
            if not (path.exists() and (report := ImproveReport.read(path)).inputs == inputs):
                start = lab.run({})
                report = ImproveReport(
                    inputs=inputs, start=start, metric=lab.result(start).trained.metric
                )
                report.write(path)
            for trial in search(lab, report):
                report.write(path)
                _listener.get(lambda _: None)(trial)
        finally:
            stop_all()
    report.write(path)
    return report


def _inputs(workspace: Workspace) -> str:
    """A larger budget continues the same search."""
    settings = workspace.params.model_dump_json(exclude={"improve": {"trials"}, "cluster": True})
    state = settings, fingerprints(workspace), UNSEEN["collect"](workspace)
    return hashlib.sha256(repr(state).encode()).hexdigest()

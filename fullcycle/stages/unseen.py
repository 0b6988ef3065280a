"""The state of what the `always_changed` stages read and DVC cannot see.

While it stays the same such a stage has nothing to do, and need not even be imported.
Each function must be quick, and gives None when it cannot tell.
"""

from collections.abc import Callable

from fullcycle.data.address import local_files
from fullcycle.monitoring.log import PredictionLog
from fullcycle.release.registry import Registry
from fullcycle.stages.fingerprints import fingerprints
from fullcycle.storage import digest
from fullcycle.workspace import Workspace


def _sources(workspace: Workspace) -> object:
    if workspace.linked_files.exists():
        return None
    data = workspace.params.data
    files = [workspace.labelled_traffic, workspace.corrections, workspace.contract]
    for source in filter(None, [data.source, data.test_source]):
        if (found := local_files(source, workspace.home)) is None:
            return None
        files += found
    return fingerprints(workspace, ["collect"]), [str(file) for file in files], digest(*files)


def _registry(workspace: Workspace) -> object:
    registry = Registry(workspace.registry)
    live = registry.history().live  # if its files are damaged, `deploy` may have them to put back
    return workspace.in_experiment, registry.revision(), live and digest(registry.bundle(live))


def _traffic(workspace: Workspace) -> object:
    return _registry(workspace), PredictionLog.of(workspace).revision(), workspace.params.retrain


UNSEEN: dict[str, Callable[[Workspace], object]] = {
    "collect": _sources,
    "deploy": _registry,
    "monitor": _traffic,
}

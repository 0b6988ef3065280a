"""Batch scoring as a flow. On a cluster, each step of rows is a task that Prefect tracks."""

from contextlib import chdir
from pathlib import Path

from prefect import flow

from fullcycle import cluster
from fullcycle.serving.job import Summary, score_source
from fullcycle.workspace import Workspace


@flow(name="fullcycle-score")
def score(project: str, source: str, out: str, log: bool = True) -> Summary:
    """Paths count from the project's folder."""
    workspace = Workspace(Path(project).resolve())
    tracked = cluster.using(workspace.params.cluster, "fullcycle.flows.fan_out:TrackedWorkers")
    with chdir(workspace.root), tracked:
        return score_source(workspace, source, out, log)

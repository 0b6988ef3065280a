"""The cycle: one task for each stage of dvc.yaml, side by side where the graph allows."""

import time
from contextvars import ContextVar
from pathlib import Path

from prefect import flow, task
from prefect.cache_policies import NO_CACHE
from prefect.futures import PrefectFuture

from fullcycle.flows.dvc import dvc, stage_graph, stop_all
from fullcycle.flows.progress import Progress
from fullcycle.storage import locked
from fullcycle.workspace import Workspace

# Not a parameter of the flow, because Prefect stores those.
_progress: ContextVar[Progress] = ContextVar("progress")


def run_cycle(workspace: Workspace, progress: Progress) -> None:
    _progress.set(progress)
    cycle(str(workspace.root))


@flow(name="fullcycle-cycle")
def cycle(project: str) -> None:
    workspace = Workspace(Path(project))
    busy = f"Another run is in progress in {project}. Wait for it to end."
    with locked(workspace.cache / "run.lock", busy):
        futures: dict[str, PrefectFuture[None]] = {}
        try:
            for stage, needs in stage_graph(workspace.root).items():
                named = reproduce.with_options(name=stage)
                earlier = [futures[need] for need in needs]
                futures[stage] = named.submit(project, stage, return_state=False, wait_for=earlier)
            # Let the other branches finish before a failure ends the flow.
            for future in futures.values():
                future.wait()
        finally:
            stop_all()
    for future in futures.values():
        future.result()


@task(cache_policy=NO_CACHE)
def reproduce(project: str, stage: str) -> None:
    progress, start = _progress.get(Progress()), time.perf_counter()
    progress.said(stage, "")
    printed = dvc(
        Path(project),
        "repro",
        "--single-item",
        stage,
        on_line=lambda line: progress.said(stage, line),
    )
    progress.finished(stage, time.perf_counter() - start if "Running stage" in printed else None)

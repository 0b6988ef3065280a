"""The cycle: one task for each stage of dvc.yaml, side by side where the graph allows."""

import time
from contextvars import ContextVar
from pathlib import Path

from prefect import State, flow, task
from prefect.cache_policies import NO_CACHE
from prefect.futures import PrefectFuture

from fullcycle.flows.dvc import dvc, stage_graph, stop_all
from fullcycle.flows.progress import Progress
from fullcycle.flows.server import prefect_server
from fullcycle.flows.turns import skipped, turn
from fullcycle.workspace import Workspace

# Not a parameter of the flow, because Prefect stores those.
_progress: ContextVar[Progress] = ContextVar("progress")


def report_to(progress: Progress) -> None:
    _progress.set(progress)


@prefect_server()
def run_cycle(workspace: Workspace, progress: Progress) -> None:
    report_to(progress)
    cycle(str(workspace.root))


@flow(name="fullcycle-cycle")
def cycle(project: str, scheduled: bool = False) -> State | None:
    workspace = Workspace(Path(project))
    with turn(workspace, "cycle", scheduled) as needed:
        if not needed:
            return skipped()
        run_stages(workspace)
    return None


def run_stages(workspace: Workspace) -> None:
    """Call it from a flow that has its turn."""
    futures: dict[str, PrefectFuture[None]] = {}
    try:
        for stage, needs in stage_graph(workspace.root).items():
            if not stage.endswith(".dvc"):  # data that DVC tracks, with nothing to run
                named = reproduce.with_options(name=stage)
                earlier = [futures[need] for need in needs if need in futures]
                futures[stage] = named.submit(
                    str(workspace.root), stage, return_state=False, wait_for=earlier
                )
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

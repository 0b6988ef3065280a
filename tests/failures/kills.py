"""Drills that kill Fullcycle at random moments. Each asserts what must hold after every kill."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import httpx
import polars as pl

import fullcycle
from fullcycle.monitoring.log import ID, LABEL, PredictionLog
from fullcycle.monitoring.log.reading import read_labelled, read_new
from fullcycle.release.registry import Registry
from fullcycle.stages.graph import STAGES
from fullcycle.storage import digest
from tests.projects import command, customers, environment
from tests.serving.servers import ROW, eventually, predict, serving

RESULTS = [
    *(f"artifacts/{name}" for name in ("train.parquet", "test.parquet", "candidate")),
    *(f"reports/{stage}.json" for stage in ("collect", "validate", "evaluate", "analyze", "audit")),
]
PROMOTE_FOR_EVER = """
import itertools, os, shutil
from pathlib import Path
from fullcycle.release.registry import Registry

registry, bundle = Registry(Path("registry")), Path("another")
live = registry.folder(registry.live())
shutil.copytree(live / "bundle", bundle, dirs_exist_ok=True)

def attach(folder):
    for file in live.iterdir():
        if file.name not in ("bundle", "version.json"):
            (shutil.copytree if file.is_dir() else shutil.copy)(file, folder / file.name)

for turn in itertools.count():
    (bundle / "mark").write_text(f"{os.getpid()} {turn}")
    with registry.changing():
        registry.make_live(number := registry.register(bundle, attach), "promote", "")
    print(number, flush=True)
"""


def kill_stages(project, rng, stages=STAGES):
    """Change the data, and kill `dvc repro` once in each stage. The last run goes to its end."""
    rows = customers(int(rng.integers(1200, 1800)), seed=int(rng.integers(2**31)))
    rows.write_csv(project.root / "data.csv")
    kills = 0
    for stage in stages:
        with _started(project, "dvc", "repro") as run:
            printed = ""
            while f"Running stage '{stage}'" not in printed and (line := run.stdout.readline()):
                printed += line
            _wait_for_a_moment(project, run, rng)
            assert run.poll() in (None, 0), printed + run.stdout.read()
            kills += run.poll() is None
        _assert_the_live_model_answers(project)
    project.dvc("repro")
    assert not _leftovers(project)
    return kills


def assert_fresh(project, folder):
    """The results are those of a run from nothing that was never disturbed."""
    clean = project.copy(folder)
    command("rm", "-r", "artifacts", "reports", ".dvc/tmp", cwd=folder)
    clean.run_stages(*STAGES[: STAGES.index("deploy")])
    for name in RESULTS:
        assert digest(project.root / name) == digest(clean.root / name), name
    registry = Registry(project.workspace.registry)
    judged = registry.version(project.report("deploy")["candidate"])
    assert judged.digest == digest(clean.workspace.candidate)


def kill_promotion(project, rng):
    registry = Registry(project.workspace.registry)
    with _started(project, sys.executable, "-c", PROMOTE_FOR_EVER) as promoter:
        said = [promoter.stdout.readline()]
        time.sleep(rng.uniform(0, 0.05))
        promoter.kill()
        said += promoter.stdout.readlines()
    assert registry.live() - int(said[-1]) in (0, 1)
    assert all(each.digest == digest(registry.bundle(each.number)) for each in registry.versions())
    _assert_the_live_model_answers(project)
    return 1


def kill_server(project, rng):
    """Four clients ask for predictions and label them."""
    answered, labelled = [], []

    def ask(client):
        with suppress(httpx.TransportError):
            while True:
                answered.extend(ids := [each["prediction_id"] for each in predict(client, [ROW])])
                labels = [{"prediction_id": each, "label": "no"} for each in ids]
                assert client.post("/feedback", json=labels).json()["accepted"] == 1
                labelled.extend(ids)

    with ThreadPoolExecutor(4) as threads, serving(project.root) as client:
        clients = [threads.submit(ask, client) for _ in range(4)]
        eventually(lambda: labelled)
        time.sleep(rng.uniform(0, 0.3))
        client.process.kill()
        for each in clients:
            each.result()
    log, live = PredictionLog.of(project.workspace), Registry(project.workspace.registry).live()
    assert set(answered) <= set(read_new(log, live).rows[ID])
    assert set(labelled) <= set(read_labelled(log, live).rows.filter(pl.col(LABEL) == "no")[ID])
    return 1


@contextmanager
def _started(project, *words):
    """On exit it is killed, with its children."""
    with subprocess.Popen(
        words,
        cwd=project.root,
        env=environment() | {"PYTHONUNBUFFERED": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def _wait_for_a_moment(project, run, rng):
    """Most of a small stage is its imports, so most kills wait for files to come and go."""
    if not (changes := rng.integers(4)):
        time.sleep(rng.uniform(0, 0.5))
    folders = [project.root / name for name in ("artifacts", "reports", "registry")]
    last = None
    while changes >= 0 and run.poll() is None:
        now = [folder.stat().st_mtime_ns for folder in folders]
        changes, last = changes - (now != last), now
        time.sleep(0.001)


def _assert_the_live_model_answers(project):
    assert fullcycle.load(project.root).predict(customers(3)).height == 3


def _leftovers(project):
    return [path for path in project.root.rglob(".tmp*") if ".dvc" not in path.parts]

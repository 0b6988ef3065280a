"""A short, seeded version of `python -m benchmarks.kills`."""

import subprocess
import sys

import numpy as np
import psutil
import pytest

from fullcycle.errors import FullcycleError
from fullcycle.flows.turns import turn
from fullcycle.storage import digest, locked
from tests.failures import kills
from tests.projects import customers, environment
from tests.serving.servers import eventually

SLEEP = [sys.executable, "-c", "import time; time.sleep(60)"]


def test_a_run_that_is_killed_again_and_again_ends_as_if_undisturbed(project, tmp_path):
    assert kills.kill_stages(project, np.random.default_rng(0), ["split", "deploy"]) == 2
    kills.assert_fresh(project, tmp_path / "clean")


def test_no_label_or_promotion_that_was_acknowledged_is_lost(project):
    rng = np.random.default_rng(0)
    kills.kill_promotion(project, rng)
    kills.kill_promotion(project, rng)
    kills.kill_server(project, rng)


def test_two_runs_at_once_leave_what_one_would(project, tmp_path):
    customers(1400, 1).write_csv(project.root / "data.csv")
    options = {"cwd": project.root, "env": environment(), "stderr": subprocess.PIPE}
    runs = [subprocess.Popen(["dvc", "repro", "split"], **options) for _ in range(2)]
    for run in runs:
        said = run.communicate()[1]
        assert run.returncode == 0 or b"is busy" in said or b"acquire lock" in said, said
    project.dvc("repro", "split")
    clean = project.copy(tmp_path / "clean").run_stages("collect", "validate", "split")
    assert digest(project.workspace.split("train")) == digest(clean.workspace.split("train"))
    assert project.report("validate")["rows"] == 1400

    with turn(project.workspace, "cycle", scheduled=False):
        second = turn(project.workspace, "retrain", scheduled=False)
        with pytest.raises(FullcycleError, match="Another run is in progress"), second:
            pass


def test_a_run_waits_for_a_stage_that_outlived_the_last_one(project):
    with locked(project.workspace.stage_locks / "train"):
        words, options = ["fullcycle", "stage", "collect"], {"stderr": subprocess.PIPE}
        collect = subprocess.Popen(words, cwd=project.root, env=environment(), **options)
        assert b"Waiting for train" in collect.stderr.readline()
        assert collect.poll() is None
    collect.communicate()
    assert collect.returncode == 0


def test_the_children_of_a_killed_command_end_with_it():
    script = (
        "import subprocess, time; from fullcycle.flows.guardian import guard_children;"
        f"child = subprocess.Popen({SLEEP}, start_new_session=True); guard_children();"
        "time.sleep(2); print(child.pid, flush=True); time.sleep(60)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as command:
        child = psutil.Process(int(command.stdout.readline()))
        command.kill()
    eventually(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)

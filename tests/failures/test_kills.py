"""A short, seeded version of `python -m benchmarks.kills`."""

import subprocess
import sys

import numpy as np
import psutil

from fullcycle.storage import locked
from tests.failures import kills
from tests.projects import environment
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

"""Real servers on loopback, and further versions for them to serve."""

import os
import re
import signal
import subprocess
import time
from contextlib import contextmanager, suppress

import httpx
import numpy as np

from fullcycle.bundle import Bundle
from fullcycle.release.registry import Registry
from tests.projects import environment

ROW = {"age": 30, "spend": 12.5, "plan": "basic"}


@contextmanager
def serving(cwd, *options, command=("fullcycle", "serve"), limit=None, **variables):
    """A client of a server on a free port. `client.process` is the server."""
    with subprocess.Popen(
        [*map(str, command), "--port", "0", *options],
        cwd=cwd,
        env=environment() | variables,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=limit,
    ) as process:
        try:
            url = re.search(r"http://\S+", process.stdout.readline())[0]
            with httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
                client.process = process
                yield client
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def predict(client, body=None, **options):
    answer = client.post("/predict", json=body, **options)
    assert answer.status_code == 200, answer.text
    return answer.json()["predictions"]


def chance(prediction):
    return prediction["probabilities"]["yes"]


def eventually(holds, seconds=30):
    deadline = time.monotonic() + seconds
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(seconds / 1500)


def add_version(project, shift):
    """Registers v1 again with its raw output shifted, which makes it worse."""
    registry = Registry(project.workspace.registry)
    bundle = Bundle.load(registry.bundle(1))
    bundle.manifest.bias = (np.array(bundle.manifest.bias) + shift).tolist()
    bundle.save(folder := project.root / f"shifted{shift}")
    return registry.register(folder, lambda folder: None)

"""A real Dask scheduler with two workers, and an S3 server, all on loopback."""

import json
import subprocess
import sys
from contextlib import ExitStack
from uuid import uuid4

import boto3
import pytest
from distributed import Client
from moto.server import ThreadedMotoServer

from tests.serving.servers import eventually

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    def __init__(self, folder, held):
        self._folder, self._held, self._workers = folder, held, {}
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", "info.json")
        info = folder / "info.json"
        eventually(lambda: info.exists() and info.read_text().endswith("}"), 120)
        self.address = json.loads(info.read_text())["address"]
        self.client = held.enter_context(Client(self.address, set_as_default=False))

    def fill(self):
        while sum(each.poll() is None for each in self._workers.values()) < 2:
            name = uuid4().hex
            options = ["--no-nanny", "--nthreads", "1", "--memory-limit", "0", "--name", name]
            self._workers[name] = self._start("worker", self.address, *options)
        self.client.wait_for_workers(2, timeout=120)

    def kill_a_busy_worker(self):
        def busy(dask_scheduler):
            return [each.name for each in dask_scheduler.workers.values() if each.processing]

        found = []
        eventually(lambda: found.extend(self.client.run_on_scheduler(busy)) or found, 60)
        self._workers[found[0]].kill()
        self._workers[found[0]].wait()

    def pieces_done(self):
        def count(dask_scheduler):
            return (
                dask_scheduler.task_prefixes["work"].state_counts["memory"]
                if ("work" in dask_scheduler.task_prefixes)
                else 0
            )

        return self.client.run_on_scheduler(count)

    def _start(self, part, *options):
        words = [sys.executable, "-m", f"distributed.cli.dask_{part}", *LOOPBACK, *options]
        with (self._folder / "log").open("a") as log:
            process = subprocess.Popen(words, cwd=self._folder, stdout=log, stderr=log)
        self._held.callback(process.wait)
        self._held.callback(process.kill)
        return process


@pytest.fixture(scope="session")
def shared_cluster(tmp_path_factory):
    with ExitStack() as held:
        yield Cluster(tmp_path_factory.mktemp("dask"), held)


@pytest.fixture
def dask(shared_cluster):
    shared_cluster.fill()
    return shared_cluster


@pytest.fixture(scope="session")
def s3_server():
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.get_host_and_port()[1]}")
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("AWS_ACCESS_KEY_ID", "testing")
        patch.setenv("AWS_SECRET_ACCESS_KEY", "testing")
        yield boto3.client("s3", region_name="us-east-1")
    server.stop()


@pytest.fixture
def bucket(s3_server):
    s3_server.create_bucket(Bucket=(name := uuid4().hex))
    return f"s3://{name}"

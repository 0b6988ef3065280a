"""Starts a server on loopback and sends it requests for a few seconds, over kept connections."""

import asyncio
import http.client
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import cycle

import httptools
import numpy as np
import psutil
import uvloop

from benchmarks.harness import environment

HOST = "127.0.0.1"
MOST_REQUESTS = 200_000
_PATIENCE_SECONDS = 90


@dataclass
class Running:
    port: int
    process: psutil.Process
    first_answer: float

    @property
    def megabytes(self):
        family = [self.process, *self.process.children(recursive=True)]
        return sum(each.memory_info().rss for each in family) / 1e6


@contextmanager
def running(command, body, cwd, path="/predict", **variables):
    """Runs a command that takes `--port`, until it has answered `body` at `path`."""
    with socket.create_server((HOST, 0)) as free:
        port = free.getsockname()[1]
    words, start = [*map(str, command), "--port", str(port)], time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL}
    with subprocess.Popen(words, cwd=cwd, env=environment() | variables, **quiet) as server:
        try:
            while not _answers(port, path, body):
                if server.poll() is not None or time.perf_counter() - start > _PATIENCE_SECONDS:
                    raise RuntimeError(f"{words} did not answer")
                time.sleep(0.01)
            yield Running(port, psutil.Process(server.pid), time.perf_counter() - start)
        finally:
            # Not by process group: BentoML puts each worker in one of its own.
            with suppress(psutil.NoSuchProcess):
                parent = psutil.Process(server.pid)
                for process in [parent, *parent.children(recursive=True)]:
                    process.kill()


def _answers(port, path, body):
    connection = http.client.HTTPConnection(HOST, port, timeout=_PATIENCE_SECONDS)
    with suppress(OSError):
        connection.request("POST", path, body, {"content-type": "application/json"})
        return connection.getresponse().status == 200
    return False


class _Caller(asyncio.Protocol):
    def __init__(self, requests, deadline, latencies):
        self.requests, self.deadline, self.latencies = requests, deadline, latencies
        self.parser = httptools.HttpResponseParser(self)
        self.done = asyncio.get_running_loop().create_future()

    def connection_made(self, transport):
        self.transport = transport
        self.send()

    def send(self):
        self.sent = time.perf_counter()
        if self.sent < self.deadline and len(self.latencies) < MOST_REQUESTS:
            self.transport.write(next(self.requests))
        else:
            self.transport.close()

    def data_received(self, data):
        self.parser.feed_data(data)

    def on_message_complete(self):
        answered = self.parser.get_status_code() == 200
        self.latencies.append(time.perf_counter() - self.sent if answered else np.nan)
        self.send()

    def connection_lost(self, error):
        self.done.set_result(None)


def drive(port, bodies, connections, seconds, path="/predict"):
    """Answers a second, their 99th percentile in milliseconds, and how many requests failed."""
    head = f"POST {path} HTTP/1.1\r\nhost: {HOST}\r\ncontent-type: application/json\r\n".encode()
    requests = cycle([head + b"content-length: %d\r\n\r\n" % len(body) + body for body in bodies])

    async def run(seconds):
        loop, latencies, start = asyncio.get_running_loop(), [], time.perf_counter()
        callers = [_Caller(requests, start + seconds, latencies) for _ in range(connections)]
        for caller in callers:
            await loop.create_connection(lambda made=caller: made, HOST, port)
        await asyncio.wait_for(asyncio.gather(*(c.done for c in callers)), _PATIENCE_SECONDS)
        return np.array(latencies), time.perf_counter() - start

    uvloop.run(run(seconds / 4))
    latencies, took = uvloop.run(run(seconds))
    good = latencies[~np.isnan(latencies)]
    return len(good) / took, np.quantile(good, 0.99) * 1000, len(latencies) - len(good)

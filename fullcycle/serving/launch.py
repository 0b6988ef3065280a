"""Runs the server on uvicorn, in one process or several."""

import gc
import os
import socket
import sys
from contextlib import ExitStack, suppress
from tempfile import TemporaryDirectory

import uvicorn
from uvicorn.supervisors import Multiprocess

from fullcycle.errors import FullcycleError
from fullcycle.monitoring.log import PredictionLog
from fullcycle.serving.access import Access
from fullcycle.serving.metrics import SHARED_FOLDER_VARIABLE
from fullcycle.workspace import Workspace

_GRACE_SECONDS = 20


def launch(workspace: Workspace, factory: str, host: str, port: int, workers: int) -> None:
    """`factory` is the import path of a function that makes the app in each worker."""
    Access.from_environment().require_fit_for(host)
    PredictionLog.of(workspace).revision()  # a wrong setting stops the launch, not each worker
    # NumPy reads this when it is imported. Its threads spin while they wait for each other, which
    # on a busy machine makes a request of a millisecond take half a second.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    config = uvicorn.Config(
        factory,
        factory=True,
        workers=workers,
        log_level="warning",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        ws="none",
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    with _listen(host, port) as listener, ExitStack() as stack, suppress(KeyboardInterrupt):
        url = url_of(host, listener.getsockname()[1])
        print(f"Serving on {url} (API docs at {url}/docs). Ctrl-C stops it.", flush=True)
        if workers == 1:
            gc.disable()  # until the app has started: collecting would slow its imports
            server = uvicorn.Server(config)
            server.run([listener])
            if not server.started:
                sys.exit(1)
        else:
            os.environ[SHARED_FOLDER_VARIABLE] = stack.enter_context(TemporaryDirectory())
            Multiprocess(config, sockets=[listener]).run()


def url_of(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise FullcycleError(
            f"Cannot listen on {host} port {port}: {cause}. Choose another --port or --host."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener

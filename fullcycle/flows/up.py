"""The three parts of `fullcycle up`: the API, a Prefect server, and the scheduler."""

import os
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass

import httpx

from fullcycle.errors import FullcycleError
from fullcycle.flows.parts import Part
from fullcycle.monitoring.schedules import Schedules
from fullcycle.serving.launch import url_of
from fullcycle.storage import locked
from fullcycle.workspace import Workspace

LOOPBACK = "127.0.0.1"
PREFECT_PORT = 4200
_PATIENCE_SECONDS = 180


@dataclass
class Platform:
    url: str
    schedules: Schedules
    parts: list[Part]


@contextmanager
def running(
    workspace: Workspace, host: str, port: int, workers: int, prefect_port: int | None
) -> Iterator[Platform]:
    """Everything is ready on entry, and has ended on exit."""
    environment, parts = dict(os.environ), []
    with ExitStack() as stack:

        def start(name: str, *arguments: object) -> Part:
            log = workspace.cache / "logs" / f"{name}.log"
            part = Part(name, ["-m", *map(str, arguments)], workspace.root, dict(environment), log)
            stack.callback(part.stop)
            part.start()
            parts.append(part)
            return part

        stack.enter_context(
            locked(workspace.cache / "up.lock", "`fullcycle up` is already running here.")
        )
        Schedules.path(workspace).unlink(missing_ok=True)
        stack.callback(Schedules.path(workspace).unlink, missing_ok=True)
        port = port or _free_port(0)
        api = start(
            "api", "fullcycle", "serve", "--host", host, "--port", port, "--workers", workers
        )
        if not environment.get("PREFECT_API_URL"):
            prefect_port = _free_port(prefect_port)
            address = f"http://{LOOPBACK}:{prefect_port}"
            environment = _server_settings(workspace, address) | environment
            environment["PREFECT_API_URL"] = f"{address}/api"
            start(
                "prefect", "prefect", "server", "start", "--host", LOOPBACK, "--port", prefect_port
            )
            _wait(parts, lambda: _answers(f"{address}/api/health"))
        start("scheduler", "fullcycle.flows.scheduler")
        _wait(parts, lambda: "Serving on" in api.log.read_text(errors="replace"))
        _wait(parts, lambda: _is_planned(workspace))
        yield Platform(url_of(host, port), Schedules.read(Schedules.path(workspace)), parts)


def _server_settings(workspace: Workspace, address: str) -> dict[str, str]:
    return {
        "PREFECT_HOME": str(workspace.cache / "prefect"),
        "PREFECT_UI_STATIC_DIRECTORY": str(workspace.cache / "prefect" / "ui"),
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        # By default any site in the user's browser could deploy, and so run, its own code.
        "PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS": address,
        "PREFECT_SERVER_API_CSRF_PROTECTION_ENABLED": "true",
        "NO_PROXY": f"{LOOPBACK},{os.environ.get('NO_PROXY', '')}",
    }


def _free_port(wanted: int | None) -> int:
    """With no wish, Prefect's usual port if it is free."""
    for port in [PREFECT_PORT, 0] if wanted is None else [wanted]:
        with suppress(OSError), socket.create_server((LOOPBACK, port)) as listener:
            return listener.getsockname()[1]
    raise FullcycleError(f"Port {wanted} is in use. Choose another --prefect-port.")


def _answers(url: str) -> bool:
    with suppress(httpx.HTTPError):
        return httpx.get(url, trust_env=False).is_success
    return False


def _is_planned(workspace: Workspace) -> bool:
    found, settings = Schedules.of(workspace), workspace.params.schedule
    return bool(found and all(f.next_run or not getattr(settings, f.flow) for f in found.flows))


def _wait(parts: list[Part], is_ready: Callable[[], bool]) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        for part in parts:
            if not part.is_alive():
                raise FullcycleError(
                    f"The {part.name} part did not start. {part.last_words} See {part.log}."
                )
        if is_ready():
            return
        if time.monotonic() > deadline:
            raise FullcycleError(f"The {parts[-1].name} part is not ready. See {parts[-1].log}.")
        time.sleep(0.2)

"""`fullcycle up`"""

import signal
import sys
import time
from contextlib import suppress
from typing import Annotated

import typer
from rich.text import Text

from fullcycle.cli.listening import Host, Port, Workers
from fullcycle.cli.output import AsJson, print_json, print_table, say
from fullcycle.flows.up import Platform, running
from fullcycle.workspace import Workspace

_STOPS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]


def up(
    port: Port = 8000,
    host: Host = "127.0.0.1",
    workers: Workers = 1,
    prefect_port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="By default 4200, or any that is free.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Serve the model and the dashboard, and monitor and retrain on schedule."""
    workspace = Workspace.find()
    _ = workspace.params  # refuse a bad setting before anything starts
    for each in _STOPS:
        signal.signal(each, _stop_once)
    with (
        suppress(KeyboardInterrupt),
        running(workspace, host, port, workers, prefect_port) as platform,
    ):
        if as_json:
            print_json({"url": platform.url, **dict(platform.schedules)})
        else:
            _print_addresses(platform)
        sys.stdout.flush()
        while True:
            time.sleep(0.5)
            for part in platform.parts:
                if part.revive():
                    print(
                        f"The {part.name} part died, and was started again. See {part.log}.",
                        file=sys.stderr,
                    )


def _stop_once(*_: object) -> None:
    """A second Ctrl-C must not cut the clearing up short."""
    for each in _STOPS:
        signal.signal(each, signal.SIG_IGN)
    raise KeyboardInterrupt


def _print_addresses(platform: Platform) -> None:
    addresses = {
        "Dashboard": platform.url,
        "API docs": f"{platform.url}/docs",
        "Prefect": platform.schedules.prefect_url,
    }
    print_table(None, [(Text(name, "bold"), url) for name, url in addresses.items()])
    say()
    rows = [
        (
            each.flow,
            each.when,
            f"{each.next_run.astimezone():%a %d %b %H:%M:%S %Z}" if each.next_run else "",
        )
        for each in platform.schedules.flows
    ]
    print_table(["Flow", "Schedule", "Next run"], rows)
    say("\nCtrl-C stops everything.")

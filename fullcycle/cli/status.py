"""`fullcycle status`"""

from typing import Annotated

import typer
from rich.text import Text

from fullcycle.cli.output import AsJson, print_json, print_table, say
from fullcycle.dashboard.status import Status
from fullcycle.workspace import Workspace


def status(
    check: Annotated[
        bool, typer.Option("--check", help="Fail on a held model or an open alert.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show what is live, each verdict, and what to do next."""
    found = Status.of(Workspace.find())
    if as_json:
        print_json(found)
    else:
        print_status(found)
    if check and not found.healthy:
        raise typer.Exit(1)


def print_status(found: Status) -> None:
    say(found.headline, "bold green" if found.healthy else "bold yellow")
    if found.stages:
        say()
        print_table(None, [(Text(stage, "bold"), line) for stage, line in found.stages.items()])
    if found.next_steps:
        say("\nNext", "bold")
        print_table(None, [(f"{n}.", step) for n, step in enumerate(found.next_steps, start=1)])

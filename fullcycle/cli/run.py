"""`fullcycle run`"""

import sys

from rich.console import Console
from rich.status import Status as Spinner
from rich.text import Text

from fullcycle.cli.output import AsJson, print_json, say
from fullcycle.cli.status import print_status
from fullcycle.dashboard.status import Status
from fullcycle.flows.cycle import run_cycle
from fullcycle.flows.progress import Progress
from fullcycle.workspace import Workspace


def run(as_json: AsJson = False) -> None:
    """Run the whole cycle as a Prefect flow. Only stale stages do any work."""
    workspace = Workspace.find()
    _ = workspace.params  # refuse a bad setting before Prefect starts
    console = Console(file=sys.stderr, markup=False, highlight=False)
    with console.status("Starting Prefect") as spinner:
        run_cycle(workspace, _Terminal(console, spinner))
    if as_json:
        print_json(Status.of(workspace))
        return
    say()
    print_status(Status.of(workspace))
    say(f"\nThe full report is {workspace.reports / 'report.html'}")


class _Terminal(Progress):
    def __init__(self, console: Console, spinner: Spinner) -> None:
        self._console, self._spinner = console, spinner
        self._running: dict[str, str] = {}

    def said(self, stage: str, line: str) -> None:
        self._running[stage] = line
        lines = (f"{name:<9} {last}" for name, last in list(self._running.items()))
        self._spinner.update(Text("\n  ".join(lines), no_wrap=True, overflow="ellipsis"))

    def finished(self, stage: str, seconds: float | None) -> None:
        self._running.pop(stage, None)
        took = "up to date" if seconds is None else f"{seconds:.1f} s"
        self._console.print(Text.assemble(("✓ ", "green"), f"{stage:<9} ", (took, "dim")))

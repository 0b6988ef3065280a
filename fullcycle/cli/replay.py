"""`fullcycle replay`"""

import io
import os
import sys
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from fullcycle.cli.listening import Port
from fullcycle.cli.output import AsJson, print_json, print_table, say
from fullcycle.flows.replay import play
from fullcycle.flows.replay.script import Script
from fullcycle.reports.replay import ReplayReport
from fullcycle.stats.estimate import figure
from fullcycle.workspace import Workspace

Source = Annotated[
    str | None,
    typer.Argument(
        help="Labelled rows that follow the project's data. By default, its own later rows."
    ),
]


def replay(
    source: Source = None,
    start: Annotated[
        float, typer.Option(min=0.01, max=0.99, help="The share of its own rows that comes first.")
    ] = 0.4,
    label_delay: Annotated[int, typer.Option(min=0, help="Labels come this many steps late.")] = 1,
    always: Annotated[bool, typer.Option(help="Also try retraining at every step.")] = True,
    changes: Annotated[
        list[str] | None, typer.Option("--set", help="KEY=VALUE: change a setting in the copy.")
    ] = None,
    into: Annotated[
        Path | None, typer.Option(help="Where the copy goes. By default, replay/.")
    ] = None,
    serve: Annotated[
        bool, typer.Option("--serve", help="Then serve the copy's dashboard.")
    ] = False,
    port: Port = 8000,
    as_json: AsJson = False,
) -> None:
    """Back-test monitoring and retraining on labelled history, in a copy of the project."""
    workspace = Workspace.find()
    script = Script.of(workspace, source, start, changes or [])
    folder = (into or workspace.root / "replay").resolve()
    tell = partial(print, file=sys.stderr)
    # The stages' own chatter would bury the steps.
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        report = play.replay(workspace, script, folder, label_delay, always, tell)
    if as_json:
        print_json(report)
    else:
        _print_report(report)
        say("" if serve else f"\nTo see its history, run `fullcycle serve` in {report.folder}")
    if serve:
        sys.stdout.flush()
        os.chdir(folder)
        os.execv(sys.executable, [sys.executable, "-m", "fullcycle", "serve", "--port", str(port)])


def _print_report(report: ReplayReport) -> None:
    say(
        f"\nPlayed {report.rows:,} rows in {report.steps} steps. "
        f"Alerts: {report.alerts}. Rollbacks: {report.rollbacks}.\n",
        "bold",
    )
    rows = [
        (name, each.retrains, each.released, each.score or "", figure(each.loss.value))
        for name, each in report.strategies.items()
    ]
    print_table(["Retraining", "Retrains", "Released", report.metric, "loss"], rows)
    if "always" in report.strategies:
        say()
        for name in (report.metric, "loss"):
            if (share := report.share_of_gain.get(name)) is None:
                say(f"In {name}, always retraining gains nothing clear over never.")
            else:
                got = f"{share:.0%}" if share > 0 else "none"
                say(f"In {name}, the policy gets {got} of what always retraining gains.")

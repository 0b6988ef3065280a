"""`fullcycle predict`"""

from typing import Annotated

import typer
from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from fullcycle.cli.output import AsJson, comma_list, print_json, say
from fullcycle.serving.job import score_source
from fullcycle.workspace import Workspace

_MOST_LISTED = 10


def predict(
    source: Annotated[str, typer.Argument(help="Anything that data.source may be.")],
    out: Annotated[
        str, typer.Option("--out", "-o", help="A .csv, .tsv, .parquet or .jsonl file, or its URL.")
    ],
    log: Annotated[
        bool, typer.Option(help="Log the predictions, for labels and monitoring.")
    ] = True,
    keep: Annotated[str | None, typer.Option(help="Columns to copy to the output: A,B.")] = None,
    version: Annotated[int | None, typer.Option(help="Another version than the live one.")] = None,
    as_json: AsJson = False,
) -> None:
    """Score a file or any other source with the live model."""
    workspace, kept = Workspace.find(), comma_list(keep)
    with _progress() as progress:
        task = progress.add_task("", total=None)
        done = score_source(
            workspace, source, out, log, kept, version, lambda n: progress.update(task, completed=n)
        )
    if as_json:
        return print_json(done)
    unlogged = "" if log else ", unlogged"
    say(f"Wrote {done.rows:,} predictions by v{done.model_version} to {out}{unlogged}.")
    _list(done.notes, "Notes", len(done.notes))
    _list(done.warnings, "Rows unlike those seen in training", done.warned)
    skipped = [f"{name}: {why}" for name, why in done.skipped.items()]
    return _list(skipped, "Files that were skipped", len(skipped))


def _progress() -> Progress:
    console = Console(stderr=True)
    columns = SpinnerColumn(), TextColumn("{task.completed:,} rows scored"), TimeElapsedColumn()
    return Progress(*columns, console=console, transient=True, disable=not console.is_terminal)


def _list(lines: list[str], title: str, count: int) -> None:
    if count:
        say(f"{title} ({count:,}):", "yellow")
    for line in lines[:_MOST_LISTED]:
        say(f"  {line}")

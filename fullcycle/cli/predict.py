"""`fullcycle predict`"""

from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from fullcycle.cli.output import AsJson, comma_list, print_json, say
from fullcycle.data.address import local_files
from fullcycle.data.sources import Reader
from fullcycle.errors import FullcycleError
from fullcycle.monitoring.log import PredictionLog
from fullcycle.monitoring.log.erasing import erase_expired
from fullcycle.release.registry import Registry
from fullcycle.serving.batch import Batch
from fullcycle.serving.model import Model
from fullcycle.workspace import Workspace

_MOST_LISTED = 10


def predict(
    source: Annotated[str, typer.Argument(help="Anything that data.source may be.")],
    out: Annotated[
        Path, typer.Option("--out", "-o", help="A .csv, .tsv, .parquet or .jsonl file.")
    ],
    log: Annotated[
        bool, typer.Option(help="Log the predictions, for labels and monitoring.")
    ] = True,
    keep: Annotated[str | None, typer.Option(help="Columns to copy to the output: A,B.")] = None,
    version: Annotated[int | None, typer.Option(help="Another version than the live one.")] = None,
    as_json: AsJson = False,
) -> None:
    """Score a file or any other source with the live model."""
    workspace = Workspace.find()
    registry, settings = Registry(workspace.registry), workspace.params.serve
    _refuse_overwriting(out, source, workspace)
    number = registry.live() if version is None else registry.version(version).number
    model = Model.load(registry, number, settings)
    expected = [*comma_list(keep), *(column.name for column in model.optional)]
    reader = Reader(Path(), workspace.params.data, model.schema, expected)
    traffic = PredictionLog.of(workspace) if log else None
    if traffic:
        traffic.check_writes()
    with _progress() as progress:
        task = progress.add_task("", total=None)
        batch = Batch(model, comma_list(keep), lambda rows: progress.update(task, completed=rows))
        batch.run(reader.batches(source), out, traffic)
    if traffic and settings.keep_days:
        erase_expired(traffic, settings.keep_days)

    notes = list(dict.fromkeys(reader.reading.notes))
    if as_json:
        counts = {"model_version": number, "rows": batch.rows, "warned": batch.warned}
        said = {"warnings": batch.warnings, "skipped": reader.skipped, "notes": notes}
        return print_json(counts | said | {"out": out, "logged": log})
    say(f"Wrote {batch.rows:,} predictions by v{number} to {out}{'' if log else ', unlogged'}.")
    _list(notes, "Notes", len(notes))
    _list(batch.warnings, "Rows unlike those seen in training", batch.warned)
    skipped = [f"{name}: {why}" for name, why in reader.skipped.items()]
    return _list(skipped, "Files that were skipped", len(skipped))


def _refuse_overwriting(out: Path, source: str, workspace: Workspace) -> None:
    data = workspace.params.data
    sources = [(source, Path()), (data.source, workspace.home), (data.test_source, workspace.home)]
    for address, home in sources if out.exists() else ():
        if address and any(
            f.exists() and out.samefile(f) for f in local_files(address, home) or []
        ):
            raise FullcycleError(f"{out} is part of {address}. Write to another file.")


def _progress() -> Progress:
    console = Console(stderr=True)
    columns = SpinnerColumn(), TextColumn("{task.completed:,} rows scored"), TimeElapsedColumn()
    return Progress(*columns, console=console, transient=True, disable=not console.is_terminal)


def _list(lines: list[str], title: str, count: int) -> None:
    if count:
        say(f"{title} ({count:,}):", "yellow")
    for line in lines[:_MOST_LISTED]:
        say(f"  {line}")

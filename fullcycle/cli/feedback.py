"""`fullcycle feedback`"""

from pathlib import Path
from typing import Annotated

import typer

from fullcycle.bundle import MANIFEST, Manifest
from fullcycle.cli.output import AsJson, print_json, say
from fullcycle.data.sources import Reader
from fullcycle.errors import listing
from fullcycle.monitoring.log import PredictionLog
from fullcycle.release.registry import Registry
from fullcycle.serving.feedback import ID, LABEL, take_feedback
from fullcycle.workspace import Workspace


def feedback(
    source: Annotated[str, typer.Argument(help="prediction_id or serve.key, and the target.")],
    new_classes: Annotated[
        bool, typer.Option("--new-classes", help="Accept classes that the model does not have.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Give the true labels of earlier predictions."""
    workspace = Workspace.find()
    registry, settings = Registry(workspace.registry), workspace.params.serve
    schema = Manifest.read(registry.bundle(registry.live()) / MANIFEST).requested
    expected = [ID, LABEL, *filter(None, [settings.key])]
    rows = Reader(Path(), workspace.params.data, schema, expected).read(source)
    taken = take_feedback(rows, PredictionLog.of(workspace), schema, settings, new_classes)
    if as_json:
        print_json(taken)
        return
    say(f"Accepted {taken.accepted:,} of {rows.height:,} labels.")
    if taken.unknown:
        first = listing(taken.unknown_ids[:3])
        say(f"Not in the log: {taken.unknown:,}, such as {first}.", "yellow")
    if taken.unlabelled:
        say(f"With an empty label: {taken.unlabelled:,}.", "yellow")

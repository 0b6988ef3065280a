"""`fullcycle predict`"""

from pathlib import Path
from typing import Annotated

import typer

from fullcycle.bundle import Bundle
from fullcycle.data.sources import read
from fullcycle.monitoring.log import PredictionLog
from fullcycle.monitoring.log.writing import Ids, append
from fullcycle.release.registry import Registry
from fullcycle.storage import replacing
from fullcycle.workspace import Workspace


def predict(
    source: str, out: Annotated[Path, typer.Option("--out", "-o")], log: bool = True
) -> None:
    """Score a file with the live model."""
    workspace = Workspace.find()
    registry = Registry(workspace.registry)
    version = registry.live()
    bundle = Bundle.load(registry.bundle(version))
    scored = bundle.score_with_warnings(read(source, settings=workspace.params.data))
    ids = Ids.fresh(1, len(scored.scores))
    if log:
        ids = append(PredictionLog.of(workspace), version, scored.rows, scored.scores)
    with replacing(out) as scratch:
        bundle.answers(scored.scores).insert_column(0, ids.to_series()).write_csv(scratch)

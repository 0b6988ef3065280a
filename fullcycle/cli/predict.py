"""`fullcycle predict`"""

import uuid
from pathlib import Path
from typing import Annotated

import polars as pl
import typer

from fullcycle.bundle import Bundle
from fullcycle.data.sources import read
from fullcycle.monitoring.log import PredictionLog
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
    ids = [uuid.uuid4().hex for _ in scored.warnings]
    if log:
        PredictionLog.of(workspace).append(
            version, ids, scored.rows.to_dicts(), scored.scores.tolist()
        )
    with replacing(out) as scratch:
        bundle.answers(scored.scores).insert_column(0, pl.Series("prediction_id", ids)).write_csv(
            scratch
        )

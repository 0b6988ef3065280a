"""Scores a source with one of a project's models, for `fullcycle predict` and the flow alike."""

from collections.abc import Callable, Sequence
from pathlib import Path

from fullcycle import cluster
from fullcycle.data.sources import Reader
from fullcycle.monitoring.log import PredictionLog
from fullcycle.monitoring.log.erasing import erase_expired
from fullcycle.release.registry import Registry
from fullcycle.serving.batch import Batch
from fullcycle.serving.model import Model
from fullcycle.serving.outputs import refuse_overwriting, staged
from fullcycle.storage import Record
from fullcycle.workspace import Workspace


class Summary(Record):
    model_version: int
    rows: int
    warned: int
    warnings: list[str]
    skipped: dict[str, str]
    notes: list[str]
    out: str
    logged: bool


def score_source(
    workspace: Workspace,
    source: str,
    out: str,
    log: bool = True,
    keep: Sequence[str] = (),
    version: int | None = None,
    progress: Callable[[int], None] = lambda rows: None,
) -> Summary:
    registry, settings = Registry(workspace.registry), workspace.params.serve
    refuse_overwriting(out, workspace, source)
    number = registry.chosen(version)
    model = Model.load(registry, number, settings)
    expected = [*keep, *(column.name for column in model.optional)]
    reader = Reader(Path(), workspace.params.data, model.schema, expected)
    traffic = PredictionLog.of(workspace) if log else None
    if traffic:
        traffic.check_writes()
    batch = Batch(model, keep, progress)
    with staged(out, workspace.cache) as file, cluster.using(workspace.params.cluster):
        batch.run(reader.batches(source), file, traffic)
    if traffic and settings.keep_days:
        erase_expired(traffic, settings.keep_days)
    return Summary(
        model_version=number,
        rows=batch.rows,
        warned=batch.warned,
        warnings=batch.warnings,
        skipped=reader.skipped,
        notes=list(dict.fromkeys(reader.reading.notes)),
        out=out,
        logged=log,
    )

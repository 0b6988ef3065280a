"""Reads what `improve` compares out of a project's outputs. No test row is among them."""

import polars as pl

from fullcycle.analysis.held_out import HeldOut
from fullcycle.augmentation.catalogue import WITHOUT_SUSPECTS
from fullcycle.bundle import MANIFEST, Manifest
from fullcycle.data.artifacts import read_rows
from fullcycle.improvement.loop import Result
from fullcycle.reports.analyze import AnalyzeReport
from fullcycle.reports.train import TrainReport
from fullcycle.schema.columns import ROW, UNIT
from fullcycle.workspace import Workspace

NEEDED = [
    *("params.yaml", "reports/train.json", "reports/analyze.json", "artifacts/held_out.npz"),
    *("artifacts/train.parquet", "artifacts/dev.parquet", f"artifacts/candidate/{MANIFEST}"),
]


def read_result(workspace: Workspace) -> Result:
    task = Manifest.read(workspace.candidate / MANIFEST).data.task
    held = HeldOut.read(workspace.held_out)
    train, dev = (read_rows(path, columns=[ROW, UNIT, *task.targets]) for path in workspace.learnt)
    trained = TrainReport.load(workspace)
    # Suspects were judged by the other train rows' labels, which would flatter their scores.
    cleaned = any(each.kept and each.name == WITHOUT_SUSPECTS for each in trained.augmentation)
    fair = held.positions >= (train.height if cleaned else 0)
    rows = pl.concat([train, dev])[held.positions[fair]]
    return Result(
        params=workspace.params,
        task=task,
        rows=rows[ROW].to_numpy(),
        units=rows[UNIT].to_numpy(),
        truth=task.encode(rows),
        scores=held.scores[fair],
        trained=trained,
        diagnosis=AnalyzeReport.load(workspace),
    )

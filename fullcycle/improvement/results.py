"""Reads what `improve` compares out of a project's outputs. No test row is among them."""

import polars as pl

from fullcycle.analysis.held_out import HeldOut
from fullcycle.bundle import MANIFEST, Manifest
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
    task, held = (
        Manifest.read(workspace.candidate / MANIFEST).data.task,
        HeldOut.read(workspace.held_out),
    )
    sides = [workspace.split("train"), workspace.split("dev")]
    rows = pl.read_parquet(sides, columns=[ROW, UNIT, *task.targets], glob=False)[held.positions]
    return Result(
        params=workspace.params,
        task=task,
        rows=rows[ROW].to_numpy(),
        units=rows[UNIT].to_numpy(),
        truth=task.encode(rows),
        scores=held.scores,
        trained=TrainReport.load(workspace),
        diagnosis=AnalyzeReport.load(workspace),
    )

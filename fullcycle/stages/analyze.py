"""Diagnoses the model from its held-out predictions. It never reads a test row."""

import polars as pl

from fullcycle.analysis.held_out import HeldOut
from fullcycle.analysis.slices import find_slices
from fullcycle.bundle import MANIFEST, Manifest
from fullcycle.reports.analyze import AnalyzeReport, Verdict
from fullcycle.stats.intervals import interval
from fullcycle.stats.measure import mean
from fullcycle.workspace import Workspace

VERDICTS: list[list[Verdict]] = [["neither", "high_variance"], ["high_bias", "both"]]


def run(workspace: Workspace) -> AnalyzeReport:
    manifest, held = Manifest.read(workspace.candidate / MANIFEST), HeldOut.read(workspace.held_out)
    task, rows = (
        manifest.data.task,
        pl.read_parquet([workspace.split("train"), workspace.split("dev")]),
    )
    truth = task.encode(rows)
    errors = task.errors(truth[held.positions], held.scores)
    train = interval(mean(task.errors(truth[held.train_positions], held.train_scores)))
    dev, baseline = interval(mean(errors)), workspace.params.scope.baseline
    if baseline is not None and task.metric(manifest.metric).higher_is_better:
        baseline = 1 - baseline
    slices = find_slices(manifest.input.summarise(rows[held.positions]), errors)
    return AnalyzeReport(
        verdict=VERDICTS[baseline is not None and train.low > baseline][dev.low > train.high],
        error_name=task.error_name,
        baseline_error=baseline,
        train_error=train,
        dev_error=dev,
        slices=slices[: workspace.params.analyze.max_slices],
    )

"""Scores the test rows with the candidate, and writes DVC's metrics and plots."""

import json

import numpy as np

from fullcycle.analysis.evaluation import evaluate
from fullcycle.bundle import Bundle
from fullcycle.data.artifacts import read_rows
from fullcycle.reports.evaluate import EvaluateReport, Line
from fullcycle.schema.columns import UNIT
from fullcycle.storage import write_text
from fullcycle.workspace import Workspace


def run(workspace: Workspace) -> EvaluateReport:
    bundle = Bundle.load(workspace.candidate, workspace.cache)
    rows = read_rows(workspace.split("test"))
    scores = bundle.scores(rows)
    report = evaluate(
        bundle.task,
        bundle.manifest.metric,
        bundle.task.encode(rows),
        scores,
        bundle.baseline_scores(rows.height),
        rows[UNIT].to_numpy(),
        workspace.params.evaluate.confidence,
    )
    np.save(workspace.test_scores, scores)
    files = {
        "metrics": report.test,
        "plots/predicted_against_actual": _points(report.calibration, "predicted", "actual"),
        "plots/loss_concentration": _points(
            report.loss_concentration, "share_of_rows", "share_of_loss"
        ),
    }
    for name, content in files.items():
        write_text(workspace.reports / f"{name}.json", json.dumps(content, indent=1) + "\n")
    return report


def _points(line: Line, x: str, y: str) -> list[dict[str, float]]:
    return [{x: across, y: up} for across, up in zip(line.x, line.y, strict=True)]

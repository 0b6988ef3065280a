"""Searches for a model on the train and dev rows, and writes it as the candidate bundle."""

import shutil

import numpy as np

from fullcycle.data.artifacts import read_rows
from fullcycle.reports.train import TrainReport
from fullcycle.schema.columns import Schema
from fullcycle.training.mitigation.remedies import mitigate
from fullcycle.training.outcome import train
from fullcycle.training.setup import Setup
from fullcycle.workspace import Workspace


def run(workspace: Workspace) -> TrainReport:
    recipes = sorted(workspace.recipes.glob("*.parquet"))
    setup = Setup.prepare(
        read_rows(workspace.split("train")),
        read_rows(workspace.split("dev")),
        Schema.read(workspace.schema),
        workspace.params.train,
        workspace.params.scope.metric,
        workspace.home,
        {path.stem: read_rows(path) for path in recipes},
        workspace.cache,
    )
    outcome = train(setup, workspace.params.augment.always)
    served, fairness = outcome.held_out.scores, workspace.params.train.fairness
    if fairness.method:
        outcome, served = mitigate(outcome, setup.rows, fairness)
    np.save(workspace.served_scores, served)
    shutil.rmtree(workspace.candidate, ignore_errors=True)
    outcome.bundle.save(workspace.candidate)
    outcome.held_out.write(workspace.held_out)
    return outcome.report

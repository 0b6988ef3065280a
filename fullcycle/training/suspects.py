"""The recipe that takes rows away: those whose labels look wrong."""

import numpy as np
import polars as pl

from fullcycle.analysis.labels import wrong_label_chances
from fullcycle.augmentation.parts import parts
from fullcycle.errors import FullcycleError
from fullcycle.schema.columns import DROPPED, UNIT, Schema
from fullcycle.training.entries import Candidate, Entry
from fullcycle.training.fitting import fit_folds
from fullcycle.training.folds import cross_validation
from fullcycle.training.setup import Setup
from fullcycle.workspace import Workspace


def suspects(rows: pl.DataFrame, schema: Schema, workspace: Workspace) -> pl.DataFrame:
    """Judged by quick models, each of which has not seen the row. `rows` are training rows."""
    first, *others = parts(rows[UNIT].to_numpy())
    if not others:
        raise FullcycleError("augment.recipes: without_suspects needs two groups to train on.")
    quick = workspace.params.train.model_copy(update={"effort": "fast"})
    rest = rows[np.concatenate(others)]
    setup = Setup.prepare(
        rest, rows[first], schema, quick, None, workspace.home, cache=workspace.cache
    )
    problem = setup.problem
    pool = setup.problem.examples()
    folds = cross_validation(setup.dev, setup.units)
    entries = [Entry(learner) for learner in setup.learners()[1:]]
    fit_folds(entries, pool, folds)
    team = Candidate.judge(problem, pool, folds, entries)
    chances = wrong_label_chances(schema.task, problem.truth[team.held], team.scores)
    return setup.rows[np.sort(team.held[chances > 0.5])].with_columns(pl.lit(True).alias(DROPPED))

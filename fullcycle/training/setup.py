"""Sets up the search for one project's rows."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from fullcycle import spool
from fullcycle.errors import FullcycleError, require_known
from fullcycle.inputs import fit_input
from fullcycle.params.train import Train
from fullcycle.schema.columns import DROPPED, ROW, UNIT, Schema
from fullcycle.training.entries import Recipe
from fullcycle.training.families import family_learners
from fullcycle.training.families.baseline import Baseline
from fullcycle.training.folds import Fold, cross_validation, dev_fold
from fullcycle.training.problem import Learner, Problem

# Rows times outputs, up to which cross-validation is worth its cost.
CROSS_VALIDATED_WORK = {"fast": 2_000, "balanced": 100_000, "best": 500_000}
FEWEST_FRESH_ROWS = 20


@dataclass(frozen=True)
class Setup:
    """The non-test rows, encoded once, with the families and recipes to try on them."""

    rows: pl.DataFrame
    """The train rows, then the dev rows."""
    schema: Schema
    problem: Problem
    families: list[str]
    dev: Fold
    recipes: list[Recipe]

    @classmethod
    def prepare(
        cls,
        train: pl.DataFrame,
        dev: pl.DataFrame,
        schema: Schema,
        settings: Train,
        metric: str | None = None,
        home: Path = Path(),
        recipes: dict[str, pl.DataFrame] | None = None,
        cache: Path | None = None,
    ) -> Self:
        schema = _without(schema, settings.without)
        task, real, recipes = schema.task, spool.joined([train, dev]), recipes or {}
        pool = spool.joined([real, *recipes.values()])
        truth = task.encode(pool)
        metric = metric or task.default_metric(truth[: real.height])
        task.metric(metric)
        fitted, notes = fit_input(real, schema, settings), []
        families = settings.models or fitted.default_families(settings.effort, real.height)
        first = dev_fold(train.height, dev.height)
        if "pretrained" in families:
            sources = import_module("fullcycle.training.transfer.sources")
            if (known := sources.memorised(real, schema, settings.pretrained.model, home)).any():
                first = _judged_only_on(first, ~known, settings)
                settings = settings.model_copy(update={"cross_validate": False})
            try:
                fitted = sources.with_encoder(fitted, schema, settings, home, cache)
            except FullcycleError as error:
                if settings.models or settings.pretrained.model:
                    raise
                families = [family for family in families if family != "pretrained"]
                notes.append(f"No pretrained model was tried. {error}")
        fitted.cache_in(cache)
        views = fitted.encode(pool)
        problem = Problem(task, fitted, metric, settings, home, truth, views, real.height, notes)
        return cls(
            real, schema, problem, list(dict.fromkeys(families)), first, _locate(real, recipes)
        )

    @property
    def units(self) -> np.ndarray:
        return self.rows[UNIT].to_numpy()

    def learners(self) -> list[Learner]:
        found = (family_learners(family, self.problem) for family in self.families)
        return [Baseline("baseline", self.problem), *(each for family in found for each in family)]

    def folds(self, learners: list[Learner]) -> list[Fold]:
        settings = self.problem.settings
        work = self.problem.rows * self.problem.outputs
        cheap = work <= CROSS_VALIDATED_WORK[settings.effort] and not any(e.slow for e in learners)
        wanted = cheap if settings.cross_validate is None else settings.cross_validate
        # In time order, a fold would let a model learn from the future.
        if wanted and self.schema.time is None:
            return cross_validation(self.dev, self.units)
        return [self.dev]


def _judged_only_on(fold: Fold, fresh: np.ndarray, settings: Train) -> Fold:
    """Rows that the encoder knows by heart would make its head look perfect."""
    held = fold.held[fresh[fold.held]]
    if len(held) < FEWEST_FRESH_ROWS:
        raise FullcycleError(
            f"train.pretrained.model: {settings.pretrained.model} has learnt all but {len(held)} "
            f"of the dev rows, and {FEWEST_FRESH_ROWS} are needed to judge a model that starts "
            "from it. Add newly labelled rows, or start from another model."
        )
    return Fold(fold.fit, held)


def _without(schema: Schema, names: list[str]) -> Schema:
    schema = schema.model_copy(deep=True)
    columns = {column.name: column for column in schema.columns}
    for name in names:
        require_known(name, list(columns), "column", "train.without")
        columns[name].left_out = columns[name].left_out or "not needed"
    if not schema.features:
        raise FullcycleError("train.without leaves no feature. Take some off the list.")
    return schema


def _locate(real: pl.DataFrame, recipes: dict[str, pl.DataFrame]) -> list[Recipe]:
    located, start = [], real.height
    for name, made in recipes.items():
        origins = made[ROW].replace_strict(real[ROW], np.arange(real.height))
        rows = start + np.arange(made.height)
        located.append(Recipe(name, rows, origins.to_numpy(), drops=DROPPED in made.columns))
        start += made.height
    return located

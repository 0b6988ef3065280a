"""Makes each recipe's new rows from the training rows."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import polars as pl

from fullcycle.augmentation.aim import aimed
from fullcycle.augmentation.catalogue import JOINT, OVERSAMPLING, default_recipes, transform
from fullcycle.augmentation.context import Context
from fullcycle.augmentation.oversampling import oversample
from fullcycle.augmentation.parts import parts
from fullcycle.inputs import fit_input, input_name
from fullcycle.params import Params
from fullcycle.reports.augment import Recipe
from fullcycle.schema.columns import UNIT, Schema

# By default, copies bring the rows up to about this many, within these limits.
WANTED_ROWS = {"image": 10_000, "signal": 2_000, "audio": 3_000}
MOST_COPIES, MOST_PHOTO_COPIES = 10, 1
_SYNTHESISERS = {"interpolate", "synthesise"}


@dataclass(frozen=True)
class Augmenter:
    rows: pl.DataFrame
    schema: Schema
    params: Params
    home: Path

    def names(self) -> list[str]:
        settings = self.params.augment
        if settings.recipes is not None:
            return list(dict.fromkeys(settings.recipes))
        affordable = self.params.train.effort != "fast" and "cnn" in self._families
        usual = default_recipes(self._kind, self.rows.height, affordable, settings)
        return usual + [OVERSAMPLING] * bool(len(self._rare_copies))

    def make(self, name: str) -> pl.DataFrame:
        """New rows. Each has in ROW the number of the real row that it came from."""
        if name == OVERSAMPLING:
            return self.rows[self._rare_copies]
        change, settings, made = transform(name, self._kind, self.home), self.params.augment, []
        for number, part in enumerate(parts(self.rows[UNIT].to_numpy())):
            if len(sources := part[self._aimed[part]]):
                rng = np.random.default_rng([settings.seed, number, *name.encode()])
                context = Context(self.schema, settings, self.home, rng, self.rows[sources])
                made.append(change(self.rows[np.tile(sources, self._copies)], context))
        return pl.concat(made)

    def describe(self, name: str, made: pl.DataFrame) -> Recipe:
        recipe = Recipe(name=file_name(name), rows=made.height)
        if _SYNTHESISERS & set(recipe.name.split(JOINT)):
            measure = resolve_name("fullcycle.augmentation.fidelity:fidelity")
            features = [column.name for column in self.schema.features]
            recipe.fidelity = measure(self.rows.filter(self._aimed), made, features)
        return recipe

    @cached_property
    def _kind(self) -> str:
        return input_name(self.rows, self.schema, self.params.train)

    @cached_property
    def _families(self) -> list[str]:
        train = self.params.train
        if train.models or not any(
            self.rows.schema[c.name] == pl.Binary for c in self.schema.features
        ):
            return train.models
        return fit_input(self.rows, self.schema, train).default_families(
            train.effort, self.rows.height
        )

    @cached_property
    def _rare_copies(self) -> np.ndarray:
        task = self.schema.task
        return oversample(task.strata(task.encode(self.rows)), self.params.augment.rare_share)

    @cached_property
    def _copies(self) -> int:
        most = MOST_PHOTO_COPIES if "pretrained" in self._families else MOST_COPIES
        usual = np.clip(WANTED_ROWS.get(self._kind, 0) // self.rows.height, 1, most)
        return self.params.augment.copies or int(usual)

    @cached_property
    def _aimed(self) -> np.ndarray:
        return aimed(self.rows, self.schema, self.params)


def file_name(recipe: str) -> str:
    return re.sub(r"[^\w+]+", "-", recipe.replace(" ", ""))

"""Series: fixed-length signals in columns, and what sound shares with them."""

import re
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from fullcycle.errors import FullcycleError
from fullcycle.inputs.base import Input, Views
from fullcycle.inputs.convolutions import FITTED_ROWS, Convolutions
from fullcycle.inputs.fields import spread
from fullcycle.inputs.table import Table
from fullcycle.params.train import Effort, Train
from fullcycle.schema.columns import Column

LEAST_STEPS = 16
LEAST_SMOOTHNESS = 0.6
# With more series than this, a network can learn its own filters.
MANY_SERIES = 5_000
_ASSET = "convolutions.npz"


class Series(Input):
    """Its view `series` is rows by steps by channels; `convolutions` are fixed features of it."""

    def fit_convolutions(self, rows: pl.DataFrame, seed: int) -> Self:
        sample = rows.gather_every(1 + rows.height // FITTED_ROWS)
        self.assets[_ASSET] = Convolutions.fit(self.encode(sample)["series"], seed).to_bytes()
        return self

    def with_convolutions(self, views: Views) -> Views:
        views.makers["convolutions"] = lambda: self._convolutions(views["series"])
        return views

    def default_families(self, effort: Effort, rows: int) -> list[str]:
        return ["linear", *(["cnn"] if effort == "best" or rows > MANY_SERIES else [])]

    @cached_property
    def _convolutions(self) -> Convolutions:
        return Convolutions.from_bytes(self.assets[_ASSET])


class Signal(Series, Table):
    """A table whose columns are the steps of one series."""

    name: str = "signal"
    mean: float = 0.0
    scale: float = 1.0

    @classmethod
    def fit(cls, rows: pl.DataFrame, features: list[Column], settings: Train) -> Self:
        if others := [column.name for column in features if column.kind != "number"]:
            raise FullcycleError(
                f"train.input: a signal is number columns alone, but {others[0]!r} is not a "
                "number. Add it to data.ignore, or set train.input to table."
            )
        self = super().fit(rows, features, settings)
        steps = _steps(rows.head(10_000), [column.name for column in features])
        self.mean, self.scale = float(np.nanmean(steps)), spread(steps[~np.isnan(steps)])
        return self.fit_convolutions(rows, settings.seed)

    def encode(self, rows: pl.DataFrame) -> Views:
        views = super().encode(rows)
        views.makers["series"] = lambda: self._series(rows)
        return self.with_convolutions(views)

    def summarise(self, rows: pl.DataFrame) -> pl.DataFrame:
        series = self._series(rows)[:, :, 0].astype(np.float64) * self.scale + self.mean
        found = {
            "level": series.mean(axis=1),
            "spread": series.std(axis=1),
            "lowest": series.min(axis=1),
            "highest": series.max(axis=1),
            "roughness": np.abs(series - np.roll(series, 1, axis=1)).mean(axis=1),
        }
        return pl.DataFrame(found).select(pl.all().round(4))

    def default_families(self, effort: Effort, rows: int) -> list[str]:
        return [*super().default_families(effort, rows), "boosting"]

    def _series(self, rows: pl.DataFrame) -> np.ndarray:
        steps = (_steps(rows, self.field_names) - self.mean) / self.scale
        return np.nan_to_num(steps).clip(-1e6, 1e6).astype(np.float32)[:, :, None]


def looks_like_signal(rows: pl.DataFrame, features: list[Column]) -> bool:
    """Many number columns, named alike but for a count, each much like the one before."""
    names = [column.name for column in features]
    numbered = len({re.sub(r"-?\d+(\.\d+)?", "#", name, count=1) for name in names}) == 1
    if len(names) < LEAST_STEPS or not numbered or any(c.kind != "number" for c in features):
        return False
    steps = np.nan_to_num(_steps(rows.gather_every(1 + rows.height // 1000), names))
    steps = (steps - steps.mean(axis=0)) / (steps.std(axis=0) + 1e-12)
    return bool(np.median((steps[:, 1:] * steps[:, :-1]).mean(axis=0)) >= LEAST_SMOOTHNESS)


def _steps(rows: pl.DataFrame, names: list[str]) -> np.ndarray:
    return rows.select(names).to_numpy()

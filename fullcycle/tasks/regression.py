"""The task whose answer is a number."""

from typing import ClassVar, Literal

import numpy as np
import polars as pl

from fullcycle.tasks.base import Task
from fullcycle.tasks.links import IDENTITY
from fullcycle.tasks.metrics import MAE, R2, RMSE


class Regression(Task):
    name: Literal["regression"] = "regression"

    link: ClassVar = IDENTITY
    metrics: ClassVar = {"rmse": RMSE, "mae": MAE, "r2": R2}
    error_name: ClassVar = "mean absolute error"

    @property
    def outputs(self) -> list[str]:
        return self.targets

    def encode(self, rows: pl.DataFrame) -> np.ndarray:
        return rows[self.targets[0]].cast(pl.Float64).to_numpy()[:, None]

    def decide(self, scores: np.ndarray) -> np.ndarray:
        return scores

    def decode(self, encoded: np.ndarray) -> pl.Series:
        return pl.Series(encoded[:, 0])

    def errors(self, truth: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return np.abs(truth - scores)[:, 0]

    def default_metric(self, truth: np.ndarray) -> str:
        return "rmse"

"""The readable columns that a project's slices are about."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl
from scipy.cluster.vq import kmeans
from sklearn.decomposition import PCA

from fullcycle.inputs import Input, Views
from fullcycle.schema.columns import Schema
from fullcycle.storage import FORMAT

CLUSTER = "cluster of similar rows"
COMPONENTS, MOST_CLUSTERS, ROWS_PER_CLUSTER, FITTED_ROWS = 24, 24, 60, 3_000


@dataclass(frozen=True)
class Clusters:
    """K-means on the principal components, as one linear map whose largest output wins."""

    view: str
    weights: np.ndarray
    bias: np.ndarray

    @classmethod
    def fit(cls, encoder: Input, rows: pl.DataFrame) -> Self | None:
        """None for an input whose own columns say more than clusters would."""
        views = encoder.encode(rows.gather_every(1 + rows.height // FITTED_ROWS))
        view, count = _richest_view(views), min(rows.height // ROWS_PER_CLUSTER, MOST_CLUSTERS)
        if (
            view is None
            or count < 2
            or not np.ptp(vectors := np.nan_to_num(views[view]), axis=0).any()
        ):
            return None
        pca = PCA(min(COMPONENTS, *vectors.shape), svd_solver="randomized", random_state=0)
        centres, _ = kmeans(pca.fit_transform(vectors), count, iter=3, seed=0)
        weights = pca.components_.T @ centres.T
        return cls(view, weights, -pca.mean_ @ weights - (centres**2).sum(axis=1) / 2)

    def of(self, encoder: Input, rows: pl.DataFrame) -> pl.Series:
        parts = (encoder.encode(part)[self.view] for part in rows.iter_slices(FITTED_ROWS))
        nearest = [
            (np.nan_to_num(part) @ self.weights + self.bias).argmax(axis=1) for part in parts
        ]
        return pl.Series(CLUSTER, np.concatenate(nearest) + 1).cast(pl.String)

    def write(self, path: Path) -> None:
        np.savez(path, format=FORMAT, view=self.view, weights=self.weights, bias=self.bias)

    @classmethod
    def read(cls, path: Path) -> Self | None:
        if not path.exists():
            return None
        with np.load(path) as stored:
            return cls(str(stored["view"]), stored["weights"], stored["bias"])


@dataclass(frozen=True)
class Describer:
    """Gives the input's summary, the texts, the columns that the model never sees, and clusters."""

    input: Input
    schema: Schema
    clusters: Clusters | None

    def __call__(self, rows: pl.DataFrame) -> pl.DataFrame:
        summary = self.input.summarise(rows)
        # A date reads better than its count of days.
        dates = [column.name for column in self.schema.columns if column.kind == "date"]
        columns = {c.name: c for c in summary if c.name not in [f"{d} (days)" for d in dates]}
        for column in self.schema.columns:
            own = column.left_out is not None or column.kind in ("text", "date")
            if own and column.name in rows and column.name not in self.schema.task.targets:
                columns[column.name] = rows.get_column(column.name)
        if self.clusters:
            columns[CLUSTER] = self.clusters.of(self.input, rows)
        return pl.DataFrame(columns)

    @property
    def texts(self) -> list[str]:
        return [column.name for column in self.schema.features if column.kind == "text"]


def _richest_view(views: Views) -> str | None:
    if "embedding" in views.makers:
        return "embedding"
    return "dense" if {"pixels", "series"} & set(views.makers) else None

"""Turns vectors into two columns: the nearest of the reference's clusters, and how far it is."""

from typing import Self

import numpy as np
import polars as pl

from fullcycle.storage import Record

CLUSTER, DISTANCE = "(embedding cluster)", "(embedding distance)"
_CLUSTERS = 12


class Clusters(Record):
    centres: list[list[float]]

    @classmethod
    def fit(cls, vectors: np.ndarray) -> Self:
        """k-means. Take the reference's counts from other rows: these lie too near the centres."""
        from scipy.cluster.vq import kmeans  # slow to import, and needed once for each version

        count = min(_CLUSTERS, max(1, len(vectors) // 10))
        centres, _ = kmeans(vectors.astype(np.float64), count, iter=1, seed=0)
        return cls(centres=centres.round(5).tolist())

    def columns(self, vectors: np.ndarray) -> dict[str, pl.Series]:
        squared = _squared_distances(vectors, np.array(self.centres))
        return {
            CLUSTER: "cluster " + pl.Series(squared.argmin(axis=1) + 1).cast(pl.String),
            DISTANCE: pl.Series(np.sqrt(np.maximum(squared.min(axis=1), 0)).round(4)),
        }


def _squared_distances(vectors: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return (vectors**2).sum(axis=1)[:, None] - 2 * vectors @ centres.T + (centres**2).sum(axis=1)

"""The columns in which drift is sought: the input's summary, its embedding, and the answers."""

from typing import Self

import numpy as np
import polars as pl

from fullcycle.bundle import Bundle
from fullcycle.inputs.runtime import Ragged
from fullcycle.monitoring.drift.clusters import Clusters
from fullcycle.schema.conform import DTYPES
from fullcycle.storage import Record
from fullcycle.tasks import Task

PREDICTION, SCORE = "(prediction)", "(score)"
# Embedding is costly, so it is done on an even sample.
_EMBEDDED_REFERENCE, _EMBEDDED_WINDOW = 3000, 1000
_FOLDED_TERMS = 256


class Features(Record):
    sources: dict[str, str]
    """The feature that a summary column comes from, where it comes from just one."""
    view: str | None = None
    """The view that serves as an embedding, if the summary leaves much out."""
    clusters: Clusters | None = None

    @classmethod
    def fit(cls, bundle: Bundle, rows: pl.DataFrame) -> tuple[Self, dict[str, pl.Series]]:
        """Also gives the columns of these rows."""
        columns = bundle.input.summarise(rows).to_dict()
        features = [column.name for column in bundle.schema.features]
        derived = {name: name if name in features else name.rpartition(" (")[0] for name in columns}
        self = cls(sources={name: own for name, own in derived.items() if own in features})
        wanted = ["embedding", "terms", *([] if self.sources else ["dense"])]
        offered = bundle.input.encode(rows.head(1)).makers
        self.view = next((view for view in wanted if view in offered), None)
        if self.view and rows.height >= 30:
            vectors = self._vectors(bundle, rows, _EMBEDDED_REFERENCE)
            fitted = np.arange(len(vectors)) % 3 == 0
            self.clusters = Clusters.fit(vectors[fitted])
            columns |= self.clusters.columns(vectors[~fitted])
        return self, columns

    def columns(self, bundle: Bundle, rows: pl.DataFrame) -> dict[str, pl.Series]:
        """Without those that need a feature which is kept out of the log."""
        absent = {c.name: c.kind for c in bundle.schema.features if c.name not in rows.columns}
        if absent and not self.sources:
            return {}
        blanks = [pl.lit(None, DTYPES[kind]).alias(name) for name, kind in absent.items()]
        summary = bundle.input.summarise(rows.with_columns(blanks))
        found = {each.name: each for each in summary if self.sources.get(each.name) not in absent}
        if self.clusters and not absent:
            found |= self.clusters.columns(self._vectors(bundle, rows, _EMBEDDED_WINDOW))
        return found

    def _vectors(self, bundle: Bundle, rows: pl.DataFrame, most: int) -> np.ndarray:
        sample, parts = rows.gather_every(1 + (rows.height - 1) // most), []
        for part in sample.iter_slices(bundle.input.batch_rows):
            view = bundle.input.encode(part)[self.view or ""]
            parts.append(view if isinstance(view, np.ndarray) else _folded(view))
        return np.nan_to_num(np.vstack(parts))


def output_columns(task: Task, scores: np.ndarray) -> dict[str, pl.Series]:
    score = {SCORE: pl.Series(scores.max(axis=1))}
    if not task.probabilities(scores[:1]):
        return score
    return score | {PREDICTION: task.decode(task.decide(scores)).cast(pl.String)}


def _folded(terms: Ragged) -> np.ndarray:
    """Sparse rows as short dense ones, by the hashing trick."""
    rows = len(terms.indptr) - 1
    cells = np.repeat(np.arange(rows), np.diff(terms.indptr)) * _FOLDED_TERMS
    signs = 1 - 2 * (terms.indices // _FOLDED_TERMS % 2)
    sums = np.bincount(
        cells + terms.indices % _FOLDED_TERMS, terms.data * signs, rows * _FOLDED_TERMS
    )
    return sums.reshape(rows, -1)

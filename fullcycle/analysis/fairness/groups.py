"""Divides rows into groups, and measures a rate in each."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from fullcycle.analysis.fairness.rates import OF_CLASSES, Answers
from fullcycle.errors import FullcycleError, require_known
from fullcycle.schema.grouping import JOINER, Grouping
from fullcycle.stats.contrasts import Limited
from fullcycle.stats.intervals import mean_limits, rate_limits

# A number of which no value has this many rows is a quantity.
_ROWS_OF_A_CODE = 10


def fit_groupings(sensitive: pl.DataFrame, bands: Mapping[str, Sequence[float]]) -> list[Grouping]:
    for name in bands:
        require_known(name, sensitive.columns, "sensitive column", "bands")
        if not (sensitive[name].dtype.is_numeric() or sensitive[name].dtype.is_temporal()):
            raise FullcycleError(f"bands: {name!r} is not a number, so it has no bands. Remove it.")
    return [Grouping.fit(column, bands.get(column.name)) for column in sensitive]


def as_codes(
    groupings: Sequence[Grouping], rows: pl.DataFrame, settled: Collection[str] = ()
) -> list[Grouping]:
    """A group for each value of the banded numbers that could be codes, which a band would mix."""
    banded = [rows[each.column] for each in groupings if each.edges and each.column not in settled]
    return [Grouping(column=column.name) for column in banded if _could_be_codes(column)]


def _could_be_codes(column: pl.Series) -> bool:
    if not column.dtype.is_numeric():
        return False
    values = column.cast(pl.Float64).drop_nulls().drop_nans()
    return (values % 1 == 0).all() and (values.unique_counts() >= _ROWS_OF_A_CODE).any()


@dataclass(frozen=True)
class Tally:
    """One rate in every group. A group with no rows for it has the value 0."""

    values: np.ndarray
    rows: np.ndarray
    evidence: np.ndarray
    """How many independent rows would tell as much."""
    variances: np.ndarray | None
    """Of single rows, for a mean that is not a proportion."""

    def limited(self, groups: np.ndarray, risk: float) -> Limited:
        values, evidence = self.values[groups], self.evidence[groups]
        if self.variances is None:
            return Limited(values, *rate_limits(values, evidence, risk))
        return Limited(values, *mean_limits(values, evidence, self.variances[groups], risk))


@dataclass(frozen=True)
class Partition:
    columns: list[str]
    names: list[str]
    codes: np.ndarray
    """Each row's position in `names`."""

    @classmethod
    def of(cls, grouping: Grouping, rows: pl.DataFrame) -> Self:
        names = grouping.names(rows[grouping.column])
        codes = names.to_physical().to_numpy().astype(np.int64)
        return cls([grouping.column], names.unique().sort().to_list(), codes)

    def crossed(self, other: Partition) -> Partition:
        width = len(other.names)
        cells, codes = np.unique(self.codes * width + other.codes, return_inverse=True)
        names = [self.names[cell // width] + JOINER + other.names[cell % width] for cell in cells]
        return Partition(self.columns + other.columns, names, codes)

    @property
    def name(self) -> str:
        return JOINER.join(self.columns)

    def totals(self, values: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(self.codes, values, len(self.names))


class Counter:
    """Measures rates in a partition's groups. Rows of one unit may be alike, and so tell less."""

    def __init__(self, partition: Partition, answers: Answers, units: np.ndarray | None) -> None:
        self.partition, self.answers = partition, answers
        self._clusters: np.ndarray | None = None
        if units is not None:
            width = len(partition.names)
            cells, self._clusters = np.unique(units * width + partition.codes, return_inverse=True)
            self._owners = cells % width

    def tally(self, rate: str, output: int) -> Tally:
        top, counted = self.answers.terms(rate, output)
        totals, codes = self.partition.totals, self.partition.codes
        rows = totals(counted)
        values = totals(top) / np.maximum(rows, 1)
        evidence = rows / self._redundancy(top, counted, rows)
        if rate in OF_CLASSES:
            return Tally(values, rows, evidence, None)
        squares = totals((top - values[codes]) ** 2)
        # A few rows that happen to agree must not pass for a precise mean.
        pooled = squares.sum() / max(len(top) - len(rows), 1)
        return Tally(values, rows, evidence, np.maximum(squares / np.maximum(rows - 1, 1), pooled))

    def _redundancy(self, top: np.ndarray, counted: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Kish's design effect, from the correlation between rows of one unit."""
        if self._clusters is None or not counted.any():
            return np.ones(len(rows))
        sizes = np.bincount(self._clusters, counted)
        residuals = top - counted * top.sum() / counted.sum()
        sums, squares = np.bincount(self._clusters, residuals), residuals @ residuals
        at_most = (sizes @ sizes - counted.sum()) * squares / counted.sum()
        correlation = np.clip((sums @ sums - squares) / at_most, 0, 1) if at_most else 1
        typical_size = np.bincount(self._owners, sizes**2, len(rows)) / np.maximum(rows, 1)
        return 1 + correlation * np.maximum(typical_size - 1, 0)

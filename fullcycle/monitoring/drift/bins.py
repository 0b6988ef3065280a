"""Cuts a column into bins that are learnt from the reference.

Every column's counts have the same layout: its usual values, then new values, then missing ones.
"""

from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
import polars as pl

from fullcycle.storage import Record

NEW, MISSING = -2, -1
NUMBER_BINS = 20
CATEGORY_BINS = 30
_SAMPLE = 50_000


class Bins(Record):
    counts: list[int] = []
    """Of the reference."""

    @property
    def ordered(self) -> bool:
        return False

    @property
    def labels(self) -> list[str]:
        raise NotImplementedError

    def codes(self, column: pl.Series) -> np.ndarray:
        """Each row's bin."""
        raise NotImplementedError

    def count(self, column: pl.Series) -> np.ndarray:
        distinct = column.rename("value").value_counts()
        codes = self.codes(distinct["value"])
        return np.bincount(codes, distinct["count"], len(self.labels)).astype(np.int64)


class NumberBins(Bins):
    edges: list[float]
    """The least value, then each bin's greatest. A value outside them is new."""

    @classmethod
    def fit(cls, column: pl.Series) -> Self:
        values = _floats(column)
        seen = values[np.isfinite(values)]
        if not len(seen):
            missing = int(np.isnan(values).sum())
            return cls(edges=[0, 0], counts=[0, len(values) - missing, missing])
        sample = seen[:: 1 + len(seen) // _SAMPLE]
        tops = np.unique(sample)
        if len(tops) > NUMBER_BINS:
            shares = np.arange(1, NUMBER_BINS) / NUMBER_BINS
            tops = np.quantile(sample, shares, method="lower")
        self = cls(edges=[seen.min(), *np.unique([*tops, seen.max()])])
        self.counts = self.count(column).tolist()
        return self

    @property
    def ordered(self) -> bool:
        return True

    @property
    def labels(self) -> list[str]:
        spans = [f"{a:g}" if a == b else f"{a:g} to {b:g}" for a, b in pairwise(self.edges)]
        return [*spans, "(out of range)", "(missing)"]

    def codes(self, column: pl.Series) -> np.ndarray:
        values, size = _floats(column), len(self.edges) + 1
        codes = np.searchsorted(self.edges[1:], values)
        codes[~(values >= self.edges[0])] = size + NEW
        codes[_absent(column)] = size + MISSING
        return codes

    def count(self, column: pl.Series) -> np.ndarray:
        ranked = np.sort(_floats(column))
        missing = int(np.count_nonzero(_absent(column)))
        ends = np.searchsorted(ranked, self.edges[1:], "right")
        usual = np.diff(ends, prepend=np.searchsorted(ranked, self.edges[0]))
        return np.append(usual, [len(ranked) - usual.sum() - missing, missing])


class CategoryBins(Bins):
    common: list[str]
    """Each has a bin. One more bin holds the rare ones."""
    rare: list[str]

    @classmethod
    def fit(cls, column: pl.Series) -> Self:
        tally = _tally(column)
        common = tally
        if tally.height > CATEGORY_BINS:
            # Counted on the rows that chose them, the commonest would seem too common.
            chooser = pl.Series(np.random.default_rng(0).random(len(column)) < 0.25)
            common, column = _tally(column.filter(chooser).head(_SAMPLE)), column.filter(~chooser)
        repeated = tally["key"].filter(tally["len"] > 1).implode()
        names = common["key"].filter(common["key"].is_in(repeated)).head(CATEGORY_BINS)
        rare = tally["key"].filter(~tally["key"].is_in(names.implode()))
        self = cls(common=names.to_list(), rare=rare.to_list())
        counts = self.count(column)
        if len(rare):
            # A category that was seen once would have been new, had its row come later.
            seen = tally["len"].to_numpy()
            singles = round((seen == 1).sum() / seen.sum() * counts[:MISSING].sum())
            moved = min(singles, counts[NEW - 1])
            counts[NEW - 1 : MISSING] += [-moved, moved]
        self.counts = counts.tolist()
        return self

    @property
    def labels(self) -> list[str]:
        return [*self.common, "(other)", "(new)", "(missing)"]

    def codes(self, column: pl.Series) -> np.ndarray:
        new, find = len(self.common) + 1, self._code_of.get
        return np.array([find(key, new) for key in _keys(column).to_list()], dtype=np.int64)

    @cached_property
    def _code_of(self) -> dict[str | None, int]:
        other = len(self.common)
        common: dict[str | None, int] = {key: code for code, key in enumerate(self.common)}
        return {None: other + 2, **dict.fromkeys(self.rare, other), **common}


def fit_bins(column: pl.Series) -> NumberBins | CategoryBins:
    return (NumberBins if column.dtype.is_numeric() else CategoryBins).fit(column)


def _floats(column: pl.Series) -> np.ndarray:
    if not column.dtype.is_numeric() and column.dtype != pl.Boolean:
        column = column.cast(pl.String).str.strip_chars()
    if column.dtype.is_integer() or column.dtype.is_float():
        return column.to_numpy().astype(np.float64, copy=False)
    return column.cast(pl.Float64, strict=False).to_numpy()


def _absent(column: pl.Series) -> np.ndarray:
    return np.isnan(_floats(column)) if column.dtype.is_float() else column.is_null().to_numpy()


def _keys(column: pl.Series) -> pl.Series:
    text = column.cast(pl.String)
    if column.dtype.is_float():
        text = column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return text.str.to_lowercase().alias("key")


def _tally(column: pl.Series) -> pl.DataFrame:
    distinct = column.rename("value").value_counts()
    keyed = pl.DataFrame({"key": _keys(distinct["value"]), "len": distinct["count"]}).drop_nulls()
    return keyed.group_by("key").sum().sort("len", "key", descending=[True, False])

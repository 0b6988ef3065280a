"""Cuts columns into bins, so that every condition is a run of neighbouring bins.

One product with the matrix of rows by bins then totals the errors under all conditions at once.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from fullcycle.analysis.slices.rules import comparable, is_date, words
from fullcycle.reports.slices import Condition

LEAST_ROWS = 10
CUTS = np.array([0.01, 0.025, *np.arange(1, 20) / 20, 0.975, 0.99])
MOST_CATEGORIES, MOST_WORDS = 200, 1_000
# Strings with more words than this on average are free text, unless few of them are distinct.
TEXT_WORDS, TEXT_DISTINCT = 3, 0.2


@dataclass(frozen=True)
class Bins:
    """Each row in `rows` is in the bin beside it. Each condition spans `starts` up to `stops`."""

    rows: np.ndarray
    bins: np.ndarray
    starts: np.ndarray
    stops: np.ndarray
    choices: np.ndarray
    """How many conditions like it there were to pick from, which measures the room for luck."""
    condition: Callable[[int, int], Condition]
    ordered: bool = False
    """Whether its conditions are variants of each other, of which a rule needs only one."""

    @property
    def size(self) -> int:
        return int(self.stops.max())


def cut(column: pl.Series, texts: Collection[str] = ()) -> list[Bins]:
    """Every kind of condition that the column allows."""
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Object, pl.Duration):
        return []
    return [each for each in _kinds(column, column.name in texts) if len(each.starts)]


def _kinds(column: pl.Series, is_text: bool) -> Iterator[Bins]:
    values, name = comparable(column), column.name
    if values.null_count() >= LEAST_ROWS:
        gaps = pl.Series([""]).gather(np.zeros(values.null_count(), dtype=np.int64))
        rows = values.is_null().arg_true()
        yield _each(rows, gaps, 1, lambda _: Condition(column=name, test="missing"))
    rows, seen = values.is_not_null().arg_true(), values.drop_nulls()
    if len(seen) < LEAST_ROWS:
        return
    if column.dtype.is_numeric() or is_date(column):
        yield _ranges(name, rows, seen)
    elif is_text or _looks_like_text(seen):
        pairs = pl.DataFrame({"row": rows, "word": words(seen).list.unique()}).explode("word")
        pairs = pairs.drop_nulls()
        yield _each(
            pairs["row"],
            pairs["word"],
            MOST_WORDS,
            lambda word: Condition(column=name, test="contains", value=word),
        )
    else:
        yield _each(
            rows, seen, MOST_CATEGORIES, lambda v: Condition(column=name, test="equals", value=v)
        )


def _looks_like_text(seen: pl.Series) -> bool:
    gaps = seen.head(1_000).str.count_matches(r"\s+").to_numpy()
    return gaps.mean() + 1 > TEXT_WORDS and seen.n_unique() > TEXT_DISTINCT * len(seen)


def _each(
    rows: pl.Series, values: pl.Series, most: int, condition: Callable[[str], Condition]
) -> Bins:
    """A bin for each common value."""
    counts = values.alias("value").value_counts().filter(pl.col("count") >= LEAST_ROWS)
    common = counts.sort("count", "value", descending=[True, False])["value"].head(most).to_list()
    codes = values.cast(pl.Enum(common), strict=False).to_physical()
    starts = np.arange(len(common))
    return Bins(
        rows.filter(codes.is_not_null()).to_numpy(),
        codes.drop_nulls().to_numpy().astype(np.int32),
        starts,
        starts + 1,
        np.full(len(common), len(common)),
        lambda start, _: condition(common[start]),
    )


def _ranges(name: str, rows: pl.Series, seen: pl.Series) -> Bins:
    """A bin between each two cuts, and a condition for every run of them."""
    ranked = seen.sort()
    levels = ranked.unique(maintain_order=True)
    few = len(levels) <= len(CUTS)
    cuts = levels if few else ranked.gather((CUTS * (len(seen) - 1)).astype(np.int64))
    if not few and seen.dtype.is_numeric():
        cuts = _rounded(cuts.to_numpy())
    cuts = cuts.filter(cuts < ranked[-1]).unique().sort()
    edges: list[Any] = [None, *cuts, None]
    size = len(cuts) + 1
    starts, stops = np.triu_indices(size + 1, 1)
    bounds = (starts > 0).astype(np.int64) + (stops < size)

    def condition(start: int, stop: int) -> Condition:
        if few and stop == start + 1:
            level = levels[start]
            value = level if isinstance(level, str) else repr(level).removesuffix(".0")
            return Condition(column=name, test="equals", value=value)
        return Condition(column=name, test="within", above=edges[start], up_to=edges[stop])

    bins = cuts.search_sorted(seen, side="left").to_numpy().astype(np.int32)
    real = bounds > 0
    choices = np.bincount(bounds)[bounds]
    return Bins(rows.to_numpy(), bins, starts[real], stops[real], choices[real], condition, True)


def _rounded(cuts: np.ndarray) -> pl.Series:
    """With as few digits as move no cut far towards its neighbour."""
    cuts = np.unique(cuts[np.isfinite(cuts)])
    if len(cuts) < 2:
        return pl.Series(cuts)
    gaps = np.diff(cuts)
    room = np.minimum(np.append(gaps, np.inf), np.append(np.inf, gaps))
    digits = -np.floor(np.log10(room / 2)).astype(int)
    return pl.Series([round(float(c), int(d)) + 0.0 for c, d in zip(cuts, digits, strict=True)])

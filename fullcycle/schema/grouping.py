"""Names the group of each row, in the same way for any rows that it is given later."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Self

import numpy as np
import polars as pl

from fullcycle.schema.conform import match_key
from fullcycle.storage import Record

MISSING = "(missing)"
JOINER = " & "
"""What stands between the names of an intersection's parts."""
# A number with no more values than this is a code, and each value is a group.
MOST_CODES = 12
QUARTILES = (0.25, 0.5, 0.75)


class Grouping(Record):
    column: str
    edges: list[float] = []
    """Where a number is cut. Without edges, each value is a group."""

    @classmethod
    def fit(cls, column: pl.Series, edges: Sequence[float] | None = None) -> Self:
        if edges is None and (column.dtype.is_numeric() or column.dtype.is_temporal()):
            numbers = _numbers(column).drop_nulls().to_numpy()
            if len(distinct := np.unique(numbers)) > MOST_CODES:
                cuts = np.quantile(numbers, QUARTILES, method="higher")
                # A cut at the smallest value would leave nothing below it.
                edges = np.maximum(cuts, distinct[1]).tolist()
        return cls(column=column.name, edges=sorted(set(edges or ())))

    def names(self, column: pl.Series) -> pl.Series:
        """An Enum of the groups that occur, in their natural order."""
        if self.edges:
            order, numbers = self._bands, _numbers(column)
            band = pl.Series(np.searchsorted(self.edges, numbers.to_numpy(), "right"))
            names = pl.Series(order).gather(band.set(numbers.is_null(), None))
        elif column.dtype.is_float() or column.dtype.is_temporal():
            numbers = _numbers(column)
            spelt = {value: _spell(value) for value in numbers.drop_nulls().unique().sort()}
            order = list(spelt.values())
            names = numbers.replace_strict(spelt, default=None, return_dtype=pl.String)
        else:
            names = column.cast(pl.String).replace("", None)
            order = column.drop_nulls().unique().sort().cast(pl.String).to_list()
        names = names.fill_null(MISSING).alias(self.column)
        present = set(names.unique())
        return names.cast(pl.Enum([n for n in dict.fromkeys([*order, MISSING]) if n in present]))

    @property
    def _bands(self) -> list[str]:
        edges = [_spell(edge) for edge in self.edges]
        between = [f"{low} to under {high}" for low, high in pairwise(edges)]
        return [f"under {edges[0]}", *between, f"{edges[-1]} or more"]


class Roster(Record):
    """Some groups of one attribute, or of an intersection."""

    groupings: list[Grouping]
    names: list[str]

    def marks(self, rows: pl.DataFrame) -> np.ndarray:
        """A column for each group. A row of some other group has no mark."""
        parts = [
            each.names(rows.get_column(each.column)).cast(pl.String) for each in self.groupings
        ]
        own, listed = (
            pl.select(match_key(names)).to_numpy()
            for names in (pl.concat_str(parts, separator=JOINER), pl.lit(pl.Series(self.names)))
        )
        return (own == listed.T).astype(np.float32)


def _numbers(column: pl.Series) -> pl.Series:
    """Dates count by their year."""
    if column.dtype in (pl.Date, pl.Datetime):
        column = column.dt.year()
    return column.cast(pl.Float64, strict=False).fill_nan(None)


def _spell(value: float) -> str:
    return np.format_float_positional(value, trim="-")

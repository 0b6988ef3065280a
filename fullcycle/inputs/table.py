"""Tables of numbers, categories, dates and free text."""

from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl

from fullcycle.inputs.base import Input, Views
from fullcycle.inputs.fields import Category, Number
from fullcycle.inputs.terms import Terms
from fullcycle.params.train import Effort, Train
from fullcycle.schema.columns import Column

# In standard deviations. It keeps an absurd value from overflowing inside a model.
_FARTHEST = 1e6
_BATCH_ROWS = 32_768
# Up to this many rows, Python is done before Polars has planned its query.
_FEW_ROWS = 64
# In a table this small, a kernel finds the smooth shapes that take a network far longer.
SMALL_ROWS, _FEW_LEVELS = 5_000, 500
_TERMS = "terms.npz"


class Table(Input):
    """Its view `dense` holds the standardised numbers, then the category codes; NaN if missing.

    With free text it also has the sparse view `terms`.
    """

    name: str = "table"
    numbers: list[Number]
    categories: list[Category]
    texts: list[str]

    @classmethod
    def fit(cls, rows: pl.DataFrame, features: list[Column], settings: Train) -> Self:
        categorical = [column for column in features if column.kind == "category"]
        others = [column for column in features if column.kind != "category"]
        self = cls(
            numbers=[number for column in others for number in Number.fit_all(rows, column)],
            categories=[Category.fit(rows, column) for column in categorical],
            texts=[column.name for column in features if column.kind == "text"],
        )
        if self.texts:
            self.attach({_TERMS: Terms.fit(rows[self.texts]).to_bytes()})
        return self

    @property
    def batch_rows(self) -> int:
        return super().batch_rows if self.texts else min(_BATCH_ROWS, 2**20 // len(self._fields))

    @property
    def field_names(self) -> list[str]:
        """A name for each column of the view `dense`."""
        return [each.name for each in self.numbers] + [each.column for each in self.categories]

    @property
    def words(self) -> int:
        """How many of the first columns of the view `terms` are words or pairs of words."""
        return self._terms.words if self.texts else 0

    def encode(self, rows: pl.DataFrame) -> Views:
        views = Views(dense=lambda: self._dense(rows))
        if self.texts:
            views.makers["terms"] = lambda: self._terms(rows[self.texts])
        return views

    def summarise(self, rows: pl.DataFrame) -> pl.DataFrame:
        categories = [pl.col(category.column) for category in self.categories]
        return rows.select(*(number.expression for number in self.numbers), *categories)

    def default_families(self, effort: Effort, rows: int) -> list[str]:
        levels = sum(len(category.keys) for category in self.categories)
        small = rows <= SMALL_ROWS and levels <= _FEW_LEVELS and not self.texts
        more = ["forest", *["mlp"] * (not small)] if effort == "best" else []
        return ["linear", *["kernel"] * (small and effort != "fast"), "boosting", *more]

    def warnings(self, rows: pl.DataFrame, views: Views) -> list[list[str]]:
        found = super().warnings(rows, views)
        low, high = self._usual_range
        for row, position in np.argwhere((views["dense"] < low) | (views["dense"] > high)).tolist():
            name = self._fields[position].column
            odd = "far outside the range" if position < len(self.numbers) else "not a category"
            found[row].append(f"{name}: {rows.get_column(name)[row]!r} is {odd} seen in training")
        return found

    def _dense(self, rows: pl.DataFrame) -> np.ndarray:
        dense = np.empty((rows.height, len(self._fields)), dtype=np.float32)
        mean, scale, reach = self._scaling
        for start in range(0, rows.height, _BATCH_ROWS):
            values = self._values(rows.slice(start, _BATCH_ROWS))
            dense[start : start + _BATCH_ROWS] = ((values - mean) / scale).clip(-reach, reach)
        return dense

    def _values(self, rows: pl.DataFrame) -> np.ndarray:
        if rows.height > _FEW_ROWS or self._has_derived_numbers:
            return rows.select(self._expressions).to_numpy()
        cells = dict(zip(rows.columns, zip(*rows.rows(), strict=True), strict=True))
        columns: list[Any] = [cells[number.column] for number in self.numbers]
        columns += [list(map(each.code, cells[each.column])) for each in self.categories]
        return np.array(columns, dtype=np.float64).T

    @cached_property
    def _has_derived_numbers(self) -> bool:
        return any(number.part for number in self.numbers)

    @cached_property
    def _fields(self) -> list[Number | Category]:
        return [*self.numbers, *self.categories]

    @cached_property
    def _terms(self) -> Terms:
        return Terms.from_bytes(self.assets[_TERMS])

    @cached_property
    def _expressions(self) -> list[pl.Expr]:
        return [
            field.expression.alias(str(position)) for position, field in enumerate(self._fields)
        ]

    @cached_property
    def _scaling(self) -> np.ndarray:
        numbers = [(number.mean, number.scale, _FARTHEST) for number in self.numbers]
        return np.array(numbers + [(0, 1, np.inf)] * len(self.categories)).T

    @cached_property
    def _usual_range(self) -> np.ndarray:
        """A number is far out when it misses the training range by more than its width."""
        limits: list[np.ndarray] = []
        for number in self.numbers:
            width = np.inf if number.part else number.high - number.low
            ends = np.array([number.low - width, number.high + width])
            limits.append((ends - number.mean) / number.scale)
        limits += [np.array([0, len(category.keys) - 1]) for category in self.categories]
        return np.array(limits).T

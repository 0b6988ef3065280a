"""How each kind of table column becomes numbers."""

from collections.abc import Iterator
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from fullcycle.schema.columns import Column
from fullcycle.schema.conform import match_key
from fullcycle.storage import Record

MOST_CATEGORIES = 200_000

_DATE_PARTS = {
    "days": lambda date: date.dt.epoch("s") / 86_400,
    "month": lambda date: date.dt.month(),
    "day": lambda date: date.dt.day(),
    "weekday": lambda date: date.dt.weekday(),
    "hour": lambda date: date.dt.hour(),
}
_TEXT_PARTS = {
    "length": lambda text: text.str.len_chars(),
    "digits": lambda text: text.str.count_matches(r"\d"),
    "capitals": lambda text: text.str.count_matches(r"\p{Lu}"),
    "punctuation": lambda text: text.str.count_matches(r"[\p{P}\p{S}]"),
}
_PARTS = {"date": _DATE_PARTS, "text": _TEXT_PARTS}


def spread(values: np.ndarray) -> float:
    """The standard deviation to scale by. A constant's is rounding error, so it gets 1."""
    deviation = float(values.std())
    return deviation if deviation > 1e-12 * np.abs(values).max() else 1.0


class Number(Record):
    """A number column, or a number derived from a date or text column."""

    column: str
    part: str | None
    mean: float = 0.0
    scale: float = 1.0
    low: float = 0.0
    high: float = 0.0
    missing: bool = False
    """Whether training rows lacked it."""

    @classmethod
    def fit_all(cls, rows: pl.DataFrame, column: Column) -> Iterator[Self]:
        for part in _PARTS.get(column.kind, [None]):
            blank = cls(column=column.name, part=part)
            values = rows.select(blank.expression).to_series().to_numpy()
            seen = values[np.isfinite(values)]
            if not len(seen):
                yield blank
                continue
            yield cls(
                column=column.name,
                part=part,
                mean=seen.mean(),
                scale=spread(seen),
                low=seen.min(),
                high=seen.max(),
                missing=len(seen) < len(values),
            )

    @property
    def name(self) -> str:
        return f"{self.column} ({self.part})" if self.part else self.column

    @property
    def expression(self) -> pl.Expr:
        values = pl.col(self.column)
        derived = (_DATE_PARTS | _TEXT_PARTS)[self.part](values) if self.part else values
        return derived.cast(pl.Float64).alias(self.name)


class Category(Record):
    column: str
    keys: list[str]
    """The commonest first. A category's code is its position; an unseen one comes after all."""

    @classmethod
    def fit(cls, rows: pl.DataFrame, column: Column) -> Self:
        keys = rows.select(key=match_key(pl.col(column.name))).drop_nulls()
        counts = keys.group_by("key").len().sort("len", "key", descending=[True, False])
        return cls(column=column.name, keys=counts["key"].head(MOST_CATEGORIES).to_list())

    def code(self, value: str | None) -> int | None:
        """What `expression` gives for one value."""
        return None if value is None else self._codes.get(value.lower(), len(self.keys))

    @cached_property
    def _codes(self) -> dict[str, int]:
        return {key: code for code, key in enumerate(self.keys)}

    @cached_property
    def expression(self) -> pl.Expr:
        key = match_key(pl.col(self.column))
        code = key.cast(pl.Enum(self.keys), strict=False).to_physical().cast(pl.Float64)
        return pl.when(key.is_not_null()).then(code.fill_null(len(self.keys))).alias(self.column)

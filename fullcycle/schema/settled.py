"""Tells quickly that a few rows are already as `conform` would make them, as most requests are.

It knows no rule of reading: it only remembers the categories that reading left unchanged.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import polars as pl

from fullcycle.schema.columns import Column, Schema

_FEW_ROWS = 128
_MOST_REMEMBERED = 2000
_LONGEST_REMEMBERED = 100


def is_settled(rows: pl.DataFrame, schema: Schema, columns: Sequence[Column]) -> bool:
    if not 0 < rows.height <= _FEW_ROWS:
        return False
    types = dict(zip(rows.columns, map(type, rows.dtypes), strict=True))
    if not {pl.Float64, pl.String}.issuperset(types.values()):
        return False
    cells = dict(zip(types, zip(*rows.rows(), strict=True), strict=True))
    for column in columns:
        found = column.kind, types.get(column.name)
        if found == ("number", pl.Float64) and not schema.missing:
            settled = math.isfinite(sum(filter(None, cells[column.name])))
        elif found == ("category", pl.String):
            settled = _unchanged(column, schema).issuperset(cells[column.name])
        else:
            settled = False
        if not settled:
            return False
    return True


def remember(given: pl.Series, typed: pl.Series, column: Column, schema: Schema) -> None:
    if len(given) > _FEW_ROWS or column.kind != "category" or given.dtype != pl.String:
        return
    if len(known := _unchanged(column, schema)) < _MOST_REMEMBERED:
        pairs = zip(given.to_list(), typed.to_list(), strict=True)
        known.update(a for a, b in pairs if a and a == b and len(a) <= _LONGEST_REMEMBERED)


def _unchanged(column: Column, schema: Schema) -> set[str | None]:
    return _memory(*vars(column).values(), *schema.missing)


@lru_cache(maxsize=1024)
def _memory(*way_of_reading: Any) -> set[str | None]:
    return {None}

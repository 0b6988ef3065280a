"""Brings tables of other libraries and shapes into one flat Polars frame."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from fullcycle.schema.parse import as_text


def stack(parts: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """One frame from several. A column whose type differs among them becomes text."""
    dtypes: dict[str, set[Any]] = {}
    for part in parts:
        for name, dtype in part.schema.items():
            if dtype != pl.Null:
                dtypes.setdefault(name, set()).add(dtype)
    mixed = {name for name, found in dtypes.items() if len(found) > 1}
    alike = [
        part.with_columns(as_text(each) for each in part if each.name in mixed) for part in parts
    ]
    return pl.concat(alike, how="diagonal_relaxed")


def flatten(rows: pl.DataFrame) -> pl.DataFrame:
    """Objects and vectors become a column for each field, and other lists become text."""
    rows = pl.DataFrame([_as_fields(values) if _is_vector(values) else values for values in rows])
    while nested := [name for name, dtype in rows.schema.items() if dtype == pl.Struct]:
        rows = rows.unnest(nested, separator=".")
    return pl.DataFrame(
        [as_text(values) if values.dtype.is_nested() else values for values in rows]
    )


def _is_vector(values: pl.Series) -> bool:
    dtype = values.dtype
    if not (isinstance(dtype, pl.List | pl.Array) and dtype.inner.is_float()):
        return False
    return values.cast(pl.List(pl.Float64)).list.len().drop_nulls().n_unique() == 1


def _as_fields(vectors: pl.Series) -> pl.Series:
    lists = vectors.cast(pl.List(pl.Float64))
    return lists.list.to_struct(fields=[str(at) for at in range(len(lists.drop_nulls()[0]))])

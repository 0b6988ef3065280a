"""Brings other libraries' tables into a Polars frame with usable column names."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from fullcycle.errors import FullcycleError, suggestion
from fullcycle.schema.columns import clean_name, name_key


def distinct_names(given: Sequence[str]) -> list[str]:
    """Names for blank and repeated headings. Repeats are numbered as pandas numbers them."""
    names: dict[str, None] = {}
    for place, heading in enumerate(given, 1):
        name = base = clean_name(heading) or f"column_{place}"
        repeat = 0
        while name in names:
            repeat += 1
            name = f"{base}.{repeat}"
        names[name] = None
    return list(names)


def as_frame(table: Any) -> pl.DataFrame:
    """A Polars frame from a pandas, Polars or Arrow table, or from rows or columns in Python."""
    if isinstance(table, pl.DataFrame | pl.LazyFrame):
        return table.lazy().collect()
    if not hasattr(table, "iloc"):
        return pl.DataFrame(table, strict=False, infer_schema_length=None)
    if any(name is not None for name in table.index.names):
        table = table.reset_index(allow_duplicates=True)
    columns = {}
    for place, name in enumerate(distinct_names([str(name) for name in table.columns])):
        values = table.iloc[:, place]
        if hasattr(values, "cat") or str(values.dtype).startswith(("period", "interval")):
            values = values.astype(object).map(str, na_action="ignore").astype("string")
        try:
            columns[name] = pl.from_pandas(values)
        except ValueError, TypeError:
            columns[name] = pl.from_pandas(values.astype("string"))
    return pl.DataFrame(columns)


def as_polars(frame: Any) -> pl.DataFrame:
    """A caller's pandas or Polars frame, without its index, and named as a file's would be."""
    if hasattr(frame, "iloc") and hasattr(frame, "columns"):
        return as_frame(frame.reset_index(drop=True))
    if not isinstance(frame, pl.DataFrame | pl.LazyFrame):
        raise FullcycleError(f"Expected a pandas or Polars frame, but got {type(frame).__name__}.")
    rows = frame if isinstance(frame, pl.DataFrame) else frame.collect()
    if (names := distinct_names(rows.columns)) == rows.columns:
        return rows
    return pl.DataFrame(each.alias(name) for each, name in zip(rows, names, strict=True))


def find_column(rows: pl.DataFrame, name: str) -> pl.Series | None:
    """Under the rows' own spelling of the name, which may differ in case or spacing."""
    if (exact := rows.get_column(name, default=None)) is not None:
        return exact
    return next((each for each in rows if name_key(each.name) == name_key(name)), None)


def require_column(rows: pl.DataFrame, name: str, where: str) -> pl.Series:
    if (found := find_column(rows, name)) is None:
        raise FullcycleError(
            f"{where}: there is no column {name!r}. {suggestion(name, rows.columns)}"
        )
    return found

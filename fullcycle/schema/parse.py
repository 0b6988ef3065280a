"""Gives a column of any type the type of its kind, reading each distinct value once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import numpy as np
import polars as pl

from fullcycle.errors import FullcycleError
from fullcycle.params.data import Kind
from fullcycle.schema import cells, dates
from fullcycle.schema.columns import Column

DTYPES: dict[Kind, pl.DataType] = {
    "number": pl.Float64(),
    "category": pl.String(),
    "text": pl.String(),
    "date": pl.Datetime("us"),
    "image": pl.Binary(),
    "audio": pl.Binary(),
}
# Up to this many values, a Python loop is quicker than any call to Polars.
_FEW = 64
# Past this many, and mostly different, they are worth a pass by Polars before the loop.
_MANY = 2_000
_PLAIN = r"^[!-~]([ -~]*[!-~])?$"
_ISO_TIME = r"^[12][0-9]{3}-[0-9]{2}-[0-9]{2}[T ][0-9]{2}:[0-9]{2}:[0-5][0-9](\.[0-9]{1,6})?Z?$"


@dataclass
class Parsed:
    values: pl.Series
    """Null where the cell is missing or unreadable."""
    unreadable: dict[str, str] = field(default_factory=dict)
    """What is wrong with each text that could not be read."""
    ambiguous: list[str] = field(default_factory=list)
    """Those among them that have two readings."""

    def problems(self, given: pl.Series) -> pl.Series:
        """For each of the given cells, what is wrong with it, or null."""
        return as_text(given).replace_strict(self.unreadable, default=None, return_dtype=pl.String)

    def whole(self, given: pl.Series, first_row: int = 1) -> pl.Series:
        """The values, or an error that names the first cell that could not be read."""
        if self.unreadable:
            problems = self.problems(given)
            row = problems.is_not_null().arg_true()[0]
            raise FullcycleError(f"Row {row + first_row}, column {given.name!r}: {problems[row]}.")
        return self.values


def parse(given: pl.Series, column: Column, missing: Sequence[str] = ()) -> Parsed:
    dtype = DTYPES[column.kind]
    if dtype == pl.Float64:
        return _numbers(given, column, missing)
    if dtype == pl.String:
        return _strings(as_text(given), column, missing)
    if dtype == pl.Binary:
        if given.dtype in (pl.Binary, pl.Null):
            return Parsed(given.cast(dtype))
        return read_cells(as_text(given), _refuse, dtype, missing, "a file's contents")
    return _dates(given, column, missing)


def as_text(given: pl.Series) -> pl.Series:
    dtype = given.dtype
    if dtype == pl.String:
        return given
    if isinstance(dtype, pl.List | pl.Array) and not dtype.inner.is_nested():
        return given.cast(pl.List(pl.String)).list.join("|")
    if dtype.is_nested() or dtype in (pl.Object, pl.Binary, pl.Duration):
        texts = [None if value is None else str(value) for value in given.to_list()]
        return pl.Series(given.name, texts, pl.String)
    return given.cast(pl.String)


def map_distinct(texts: pl.Series, read: Callable[[str], Any], dtype: pl.DataType) -> pl.Series:
    if len(texts) <= _FEW:
        values = [None if text is None else read(text) for text in texts.to_list()]
        return pl.Series(texts.name, values, dtype)
    distinct = texts.drop_nulls().unique(maintain_order=True)
    results = pl.Series([read(text) for text in distinct.to_list()], dtype=dtype)
    if dtype == pl.String and results.equals(distinct):
        return texts
    return texts.replace_strict(distinct, results, default=None, return_dtype=dtype).cast(dtype)


def read_cells(
    texts: pl.Series,
    read: Callable[[str], Any],
    dtype: pl.DataType,
    missing: Sequence[str],
    expected: str = "",
) -> Parsed:
    marks = _marks(missing)
    unreadable, ambiguous = {}, []

    def read_cell(given: str) -> Any:
        text = cells.tidy(given)
        if cells.is_missing(text, marks) or (marks and cells.category(text) in marks):
            return None
        try:
            return read(text)
        except cells.AmbiguousError as error:
            unreadable[given] = f"{text!r} {error}"
            ambiguous.append(given)
        except ValueError:
            unreadable[given] = f"{text[:60]!r} is not {expected}"
        return None

    return Parsed(map_distinct(texts, read_cell, dtype), unreadable, ambiguous)


def _marks(missing: Sequence[str]) -> set[str]:
    return {cells.category(mark.lower()) for mark in missing}


def _refuse(text: str) -> None:
    raise ValueError(text)


def _finish(
    quick: pl.Series,
    given: pl.Series,
    read: Callable[[str], Any],
    missing: Sequence[str],
    expected: str = "",
) -> Parsed:
    """Read, one by one, the cells for which Polars had no quick answer."""
    if quick.null_count() == given.null_count():
        return Parsed(quick)
    odd = quick.is_null().arg_true()
    parsed = read_cells(given.gather(odd), read, quick.dtype, missing, expected)
    parsed.values = quick.scatter(odd, parsed.values)
    return parsed


def _are_varied(texts: pl.Series) -> bool:
    return len(texts) > _MANY and texts.head(_MANY).n_unique() > _MANY / 2


def _strings(texts: pl.Series, column: Column, missing: Sequence[str]) -> Parsed:
    def read(text: str) -> str:
        if column.kind == "text":
            return text.replace("\r\n", "\n")
        text = cells.category(text)
        folded = text.lower()
        if column.no_yes and folded in cells.BOOLEANS:
            return column.no_yes[cells.BOOLEANS[folded]]
        if column.digits and text.isdigit():
            return text.zfill(column.digits)
        return folded if folded in ("true", "false") else text

    if column.digits or not _are_varied(texts):
        return read_cells(texts, read, pl.String(), missing)
    special = [*cells.MISSING_MARKS, *cells.BOOLEANS, *_marks(missing)]
    text = pl.col(texts.name)
    is_plain = text.str.contains(_PLAIN) & ~text.str.to_lowercase().is_in(special)
    is_plain &= ~text.str.contains(r"\.[0-9]*0$")
    quick = texts.to_frame().select(pl.when(is_plain).then(text)).to_series()
    return _finish(quick, texts, read, missing)


def _numbers(given: pl.Series, column: Column, missing: Sequence[str]) -> Parsed:
    def read(text: str) -> float | None:
        if column.no_yes and text.lower() in cells.BOOLEANS:
            return float(cells.BOOLEANS[text.lower()])
        return cells.number(text, column.decimal, column.unit)

    dtype = given.dtype
    if dtype == pl.Duration:
        given = given.dt.total_microseconds() / 1e6
    elif not (dtype.is_numeric() or dtype in (pl.Boolean, pl.Null)):
        given = as_text(given)
    values = given if dtype == pl.Float64 else given.cast(pl.Float64, strict=False)
    parsed = _finish(values, given, read, missing, "a number")
    values = parsed.values
    array = values.to_numpy()
    usable = np.isfinite(array)
    if missing:
        usable &= ~np.isin(array, pl.Series(missing).cast(pl.Float64, strict=False).to_numpy())
    if np.count_nonzero(usable) + values.null_count() < len(values):
        values = pl.Series(given.name, np.where(usable, array, np.nan), nan_to_null=True)
    parsed.values = values
    return parsed


def _dates(given: pl.Series, column: Column, missing: Sequence[str]) -> Parsed:
    def read(text: str) -> datetime | None:
        return dates.date(cells.label(text), column.date_order)

    if isinstance(given.dtype, pl.Datetime) and given.dtype.time_zone:
        given = given.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
    if given.dtype in (pl.Datetime, pl.Date):
        return Parsed(given.cast(DTYPES["date"]))
    texts = as_text(given)
    if missing or not _are_varied(texts):
        return read_cells(texts, read, DTYPES["date"], missing, "a date")
    text = pl.col(texts.name)
    iso = pl.when(text.str.contains(_ISO_TIME)).then(text.str.strip_suffix("Z"))
    moments = iso.str.replace("T", " ", literal=True).str.to_datetime(
        "%Y-%m-%d %H:%M:%S%.f", time_unit="us", strict=False, cache=False
    )
    return _finish(texts.to_frame().select(moments).to_series(), texts, read, missing, "a date")

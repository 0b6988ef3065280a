"""Sheets of rows that a person fills in with a spreadsheet, and the keys that lead back."""

from pathlib import Path

import numpy as np
import polars as pl

from fullcycle.data.formats import read_file
from fullcycle.data.formats.reading import Reading
from fullcycle.data.hashing import hash_cells, hash_rows
from fullcycle.data.inert_text import inert, restored
from fullcycle.data.spelling import Speller
from fullcycle.errors import FullcycleError, listing
from fullcycle.params.data import Data
from fullcycle.schema.columns import ADDED, ROW, Schema, name_key
from fullcycle.storage import FORMAT, replacing

KEY, NUMBER, LABEL, PREDICTION = "key", "row", "label", "prediction"
# Letters keep a spreadsheet from rounding a key, and the number is the sheet's format.
_PREFIX = f"k{FORMAT}-"
_CLASHING = " (data)"


def row_keys(rows: pl.DataFrame, schema: Schema) -> np.ndarray:
    """A hash of each row's values and label, which holds wherever the row moves in the source."""
    labels = hash_cells(rows.get_column(schema.task.targets[0]))
    return hash_rows(rows[schema.identity], rows.height) + labels


def spelt(keys: np.ndarray) -> pl.Series:
    return pl.Series(KEY, [f"{_PREFIX}{key:016x}" for key in keys.tolist()], dtype=pl.String)


def sheet_of(rows: pl.DataFrame, schema: Schema, **own: pl.Series) -> pl.DataFrame:
    """Each row's key, number and label, then the sheet's own columns, then the row's values."""
    target = schema.task.targets[0]
    first = {
        KEY: spelt(row_keys(rows, schema)),
        NUMBER: rows[ROW] + 1,
        LABEL: rows.get_column(target),
        **own,
    }
    values = {
        each.name + _CLASHING * (each.name in first): each
        for each in rows
        if each.name not in (*ADDED, target) and each.dtype != pl.Binary
    }
    return pl.DataFrame(first | values)


def is_data(name: str, schema: Schema) -> bool:
    return name.removesuffix(_CLASHING) in [each.name for each in schema.columns]


def write_sheet(sheet: pl.DataFrame, path: Path) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    cells = [inert(_tidy(each)) for each in sheet]
    named = dict(zip(inert(pl.Series(sheet.columns)), cells, strict=True))
    with replacing(path) as scratch:
        pl.DataFrame(named).write_csv(scratch, include_bom=True, datetime_format="%F %T")


def read_sheet(path: Path, *wanted: str) -> pl.DataFrame:
    """As trimmed text, with null for an empty cell."""
    # Not through the source reader, which would open the media files that a sheet names.
    reading = Reading(Data(source=""), order=[], targets=[], known=[KEY, *wanted], where=str(path))
    given = pl.concat(read_file(path, reading))
    names = {name: name_key(name) for name in given.columns if name_key(name) in (KEY, *wanted)}
    given = given.rename({old: new for old, new in names.items() if new not in given.columns})
    if lacking := [name for name in (KEY, *wanted) if name not in given.columns]:
        raise FullcycleError(
            f"{path} lacks the column {listing(lacking)}. It has {listing(given.columns)}. "
            "Restore the heading that it was exported with."
        )
    headings = _unquoted(pl.Series(given.columns)).fill_null("")
    sheet = pl.DataFrame(dict(zip(headings, map(_unquoted, given), strict=True)))
    (speller := Speller(reading, {})).study(filled := sheet.select(wanted))
    sheet = sheet.with_columns(speller.respell(filled).get_columns())
    sheet = sheet.filter(pl.any_horizontal(pl.col(KEY, *wanted).is_not_null()))
    sheet = sheet.with_columns(pl.col(KEY).str.to_lowercase())
    is_key = pl.col(KEY).str.contains(f"^{_PREFIX}[0-9a-f]{{16}}$").fill_null(False)
    for key in sheet.filter(~is_key)[KEY].head(1):
        raise FullcycleError(
            f"{path}: {key or ''!r} is not a key that this Fullcycle wrote. "
            "Restore the key, or delete its line."
        )
    return sheet


def parsed_keys(sheet: pl.DataFrame) -> list[int]:
    return [int(key.removeprefix(_PREFIX), 16) for key in sheet[KEY]]


def _tidy(values: pl.Series) -> pl.Series:
    is_whole = values.dtype.is_float() and ((values % 1 == 0) & (values.abs() < 1e15)).all()
    return values.cast(pl.Int64) if is_whole else values


def _unquoted(values: pl.Series) -> pl.Series:
    return restored(values.alias("cell").cast(pl.String).str.strip_chars()).replace("", None)

"""Turns the rows of requests into a frame in which no row's meaning depends on another."""

import base64
from collections.abc import Sequence
from typing import Any

import polars as pl

from fullcycle.errors import FullcycleError, listing
from fullcycle.schema.columns import Column, name_key
from fullcycle.schema.parse import DTYPES
from fullcycle.serving.model import Model

Row = dict[str, Any]

_TEXTS = {str, type(None)}
_NUMBERS = {int, float, type(None)}
_ABSENT = object()


def as_frame(rows: Sequence[Row], model: Model) -> pl.DataFrame:
    """The columns that the model and the log want. `conform` gives them their types."""
    try:
        wanted = [[row[column.name] for row in rows] for column in model.features]
    except KeyError:
        rows = [_respelt(row, model, number) for number, row in enumerate(rows, 1)]
        wanted = [[row[column.name] for row in rows] for column in model.features]
    wanted += [_optional(rows, column.name) for column in model.optional]
    columns = [*model.features, *model.optional]
    return pl.DataFrame([_series(*pair) for pair in zip(columns, wanted, strict=True)])


def as_texts(name: str, values: Sequence[Any]) -> pl.Series:
    if not set(map(type, values)) <= _TEXTS:
        values = [_text(value, name, number) for number, value in enumerate(values, 1)]
    return pl.Series(name, values, pl.String)


def _series(column: Column, values: list[Any]) -> pl.Series:
    dtype = type(DTYPES[column.kind])
    if dtype is pl.Binary:
        files = [_file(value, column.name, number) for number, value in enumerate(values, 1)]
        return pl.Series(column.name, files, pl.Binary)
    if dtype is pl.Float64 and set(map(type, values)) <= _NUMBERS:
        return pl.Series(column.name, values, pl.Float64, strict=False)
    return as_texts(column.name, values)


def _text(value: Any, name: str, number: int) -> str | None:
    if isinstance(value, list | dict):
        raise FullcycleError(
            f"Row {number}, column {name!r}: this holds a list or an object. Give one value."
        )
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return value if value is None else str(value).lower() if type(value) is bool else str(value)


def _file(value: Any, name: str, number: int) -> bytes:
    if isinstance(value, bytes):
        return value
    if isinstance(value, str):
        encoded = value.partition(",")[2] if value.startswith("data:") else value
        bare = "".join(encoded.split()).rstrip("=")
        try:
            return base64.b64decode(bare + "=" * (-len(bare) % 4), b"-_", validate=True)
        except ValueError:
            pass
    raise FullcycleError(
        f"Row {number}, column {name!r}: this is not base64. Send the file's own bytes, as base64 "
        "or as an upload. The server opens no path or URL."
    )


def _optional(rows: Sequence[Row], name: str) -> list[Any]:
    values = [row.get(name, _ABSENT) for row in rows]
    if _ABSENT not in values:
        return values
    key = name_key(name)
    return [
        next((row[each] for each in row if name_key(each) == key), None) if got is _ABSENT else got
        for row, got in zip(rows, values, strict=True)
    ]


def _respelt(row: Row, model: Model, number: int) -> Row:
    """The row under the model's names. As in a JSON file, `a.b` may be a nested object."""
    flat = _flattened(row)
    by_key = {name_key(name): value for name, value in flat.items()}
    absent = [column.name for column in model.features if column.name not in flat]
    if lacking := [name for name in absent if name_key(name) not in by_key]:
        raise FullcycleError(
            f"Row {number} lacks the column{'s' * (len(lacking) > 1)} {listing(lacking)}. "
            "A value may be null, but its column must be there."
        )
    return flat | {name: by_key[name_key(name)] for name in absent}


def _flattened(row: Row, prefix: str = "") -> Row:
    flat = {}
    for name, value in row.items():
        flat[prefix + name] = value
        if isinstance(value, dict) and len(prefix) < 1000:
            flat |= _flattened(value, f"{prefix}{name}.")
    return flat

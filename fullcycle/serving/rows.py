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
    wanted += [[_optional(row, column.name, model) for row in rows] for column in model.optional]
    types, cells = {}, []
    for column, values in zip([*model.features, *model.optional], wanted, strict=True):
        types[column.name], alike = _of_one_type(column, values)
        cells.append(alike)
    # For a few rows, Polars reads dictionaries much quicker than it reads columns.
    return pl.DataFrame(
        [dict(zip(types, row, strict=True)) for row in zip(*cells, strict=True)], types
    )


def as_texts(name: str, values: Sequence[Any]) -> Sequence[str | None]:
    if _TEXTS.issuperset(map(type, values)):
        return values
    return [_text(value, name, number) for number, value in enumerate(values, 1)]


def _of_one_type(column: Column, values: list[Any]) -> tuple[pl.DataType, Sequence[Any]]:
    dtype = DTYPES[column.kind]
    if type(dtype) is pl.Binary:
        return dtype, [_file(value, column.name, number) for number, value in enumerate(values, 1)]
    if type(dtype) is pl.Float64 and _NUMBERS.issuperset(map(type, values)):
        try:
            return dtype, [value if value is None else float(value) for value in values]
        except OverflowError:
            pass
    return DTYPES["text"], as_texts(column.name, values)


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


def _optional(row: Row, name: str, model: Model) -> Any:
    if name in row:
        return row[name]
    spare = row.keys() - model.feature_names
    return next((row[each] for each in spare if name_key(each) == name_key(name)), None)


def _respelt(row: Row, model: Model, number: int) -> Row:
    """The row under the model's names. As in a JSON file, `a.b` may be a nested object."""
    by_key = {name_key(name): value for name, value in row.items()}
    absent = [column.name for column in model.features if column.name not in row]
    found = {name: by_key.get(name_key(name), _nested(row, name)) for name in absent}
    if lacking := [name for name in absent if found[name] is _ABSENT]:
        raise FullcycleError(
            f"Row {number} lacks the column{'s' * (len(lacking) > 1)} {listing(lacking)}. "
            "A value may be null, but its column must be there."
        )
    return row | found


def _nested(value: Any, path: str) -> Any:
    for name in path.split("."):
        if value is not None:
            value = value.get(name, _ABSENT) if isinstance(value, dict) else _ABSENT
    return value

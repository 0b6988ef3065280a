"""A typical row, for the API's documentation. It is made up, and is nobody's own."""

import json
from pathlib import Path
from typing import Any

import polars as pl

from fullcycle.schema.columns import Column, Schema

EXAMPLE = "example.json"
"""An export has this file in place of the version's rows."""
_STAND_INS = {"text": "Some text.", "image": "the file, in base64", "audio": "the file, in base64"}


def example_row(folder: Path, schema: Schema) -> dict[str, Any]:
    if (folder / EXAMPLE).exists():
        return json.loads((folder / EXAMPLE).read_bytes())
    return {column.name: _typical(folder, column) for column in schema.features}


def _typical(folder: Path, column: Column) -> Any:
    if column.kind in _STAND_INS or not (reference := folder / "reference.parquet").exists():
        return _STAND_INS.get(column.kind)
    values = (
        pl.read_parquet(reference, columns=[column.name], glob=False)
        .to_series()
        .drop_nulls()
        .sort()
    )
    if values.is_empty():
        return None
    if values.dtype == pl.String:
        return values.mode().min()
    middle = values[len(values) // 2]
    return middle if values.dtype.is_numeric() else middle.isoformat()

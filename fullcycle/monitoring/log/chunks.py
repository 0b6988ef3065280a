"""How a run of predictions is packed into one row of the database, and unpacked."""

import hashlib
import io
import json
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np
import polars as pl
from pydantic_core import to_json

from fullcycle.monitoring.log.database import Database

# JSON lines are the quickest to write for a few rows, and many chunks of them parse as one.
_MOST_JSON_ROWS = 256
_JSON_TYPES = {"number": pl.Float64(), "text": pl.String(), "date": pl.Datetime("us")}
_TYPE_NAMES = {dtype: name for name, dtype in _JSON_TYPES.items()}
_DATE_FORMAT = "%Y-%m-%dT%H:%M:%S%.f"


class Chunk(NamedTuple):
    start: int
    size: int
    token: str
    """The random part of its predictions' ids."""
    version: int
    newest: float
    rival: int | None
    """A version on trial, or the live one, that scored the same rows without answering."""
    layout: int | None
    """Names the columns of inputs that are JSON lines. None for Parquet."""
    numbers: bytes
    """For each row: its time, its latency, and its scores."""
    rival_scores: bytes | None
    inputs: bytes

    def store(self, database: Database) -> None:
        database.query("INSERT INTO chunks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", *self)


class Packed(NamedTuple):
    inputs: bytes
    layout: int | None = None
    types: str | None = None

    def store_layout(self, database: Database) -> None:
        if self.types:
            statement = "INSERT INTO layouts VALUES (?, ?) ON CONFLICT DO NOTHING"
            database.query(statement, self.layout, self.types)


def pack(rows: pl.DataFrame) -> Packed:
    if rows.height <= _MOST_JSON_ROWS:
        names = tuple(rows.columns)
        if layout := _layout(names, tuple(rows.dtypes)):
            lines = [
                to_json(dict(zip(names, row, strict=True)), inf_nan_mode="null")
                for row in rows.rows()
            ]
            return Packed(b"\n".join([*lines, b""]), *layout)
    buffer = io.BytesIO()
    rows.write_parquet(buffer, compression="lz4", statistics=False)
    return Packed(buffer.getvalue())


@lru_cache
def _layout(names: tuple[str, ...], dtypes: tuple[pl.DataType, ...]) -> tuple[int, str] | None:
    if not all(dtype in _TYPE_NAMES for dtype in dtypes):
        return None
    types = json.dumps(
        {name: _TYPE_NAMES[dtype] for name, dtype in zip(names, dtypes, strict=True)}
    )
    return int.from_bytes(hashlib.sha256(types.encode()).digest()[:7]), types


def unpack(database: Database, chunks: Sequence[Chunk]) -> pl.DataFrame:
    """The inputs of these chunks. A column that some of them lack is null there."""
    parts: list[pl.DataFrame] = []
    layouts = dict(database.query("SELECT id, types FROM layouts"))
    for layout, run in groupby(chunks, key=lambda chunk: chunk.layout):
        if layout is None:
            parts += [pl.read_parquet(chunk.inputs) for chunk in run]
        else:
            lines = b"".join(chunk.inputs for chunk in run)
            parts.append(_read_lines(lines, json.loads(layouts[layout])))
    return pl.concat(parts, how="diagonal_relaxed")


def _read_lines(lines: bytes, types: dict[str, str]) -> pl.DataFrame:
    stored = {name: pl.Float64 if kind == "number" else pl.String for name, kind in types.items()}
    rows = pl.read_ndjson(lines, schema=stored)
    dates = [rows.get_column(name) for name, kind in types.items() if kind == "date"]
    return rows.with_columns(date.str.to_datetime(_DATE_FORMAT, time_unit="us") for date in dates)


def matrix(blobs: Sequence[bytes | None], rows: int) -> np.ndarray:
    return np.frombuffer(b"".join(filter(None, blobs)), dtype="<f8").reshape(rows, -1)


def holding(database: Database, positions: np.ndarray, columns: str = "*") -> Iterator[tuple]:
    """The chunks that hold any of these sorted positions. `columns` begin with start and size."""
    query = f"SELECT {columns} FROM chunks WHERE start <= ? ORDER BY start DESC LIMIT 1"
    at = len(positions)
    while at and (found := database.query(query, int(positions[at - 1]))):
        start, size = found[0][:2]
        first = int(np.searchsorted(positions, start))
        if positions[first] < start + size:
            yield found[0]
        at = first

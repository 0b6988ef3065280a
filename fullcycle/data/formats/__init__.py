"""Turns a file of any supported format into frames."""

import json
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

import polars as pl

from fullcycle.data import limits
from fullcycle.data.formats.delimited import read_delimited
from fullcycle.data.formats.reading import BATCH_ROWS, Reading
from fullcycle.data.formats.workbook import read_workbook
from fullcycle.errors import FullcycleError

Reader = Callable[[Path, Reading], Iterator[pl.DataFrame]]


def _parquet(path: Path, reading: Reading) -> Iterator[pl.DataFrame]:
    rows = pl.scan_parquet(path, glob=False)
    for start in range(0, max(rows.select(pl.len()).collect().item(), 1), BATCH_ROWS):
        yield rows.slice(start, BATCH_ROWS).collect()


def _arrow(path: Path, reading: Reading) -> Iterator[pl.DataFrame]:
    yield pl.read_ipc(path.read_bytes())


def _json(path: Path, reading: Reading) -> Iterator[pl.DataFrame]:
    text = path.read_text(encoding=reading.encoding_of(path)).strip()
    read = pl.read_json if text.startswith("[") else pl.read_ndjson
    try:
        rows = read(text.encode(), infer_schema_length=None)
    except pl.exceptions.PolarsError:
        # Python writes NaN, which is not JSON. Its own parser takes that, and can name a line.
        rows = read(_strict_json(text, reading.where).encode(), infer_schema_length=None)
    yield rows


def _strict_json(text: str, where: str) -> str:
    documents = [text] if text.startswith("[") else text.split("\n")
    strict = []
    for before, document in enumerate(documents):
        try:
            if document.strip():
                strict.append(json.dumps(json.loads(document, parse_constant=lambda _: None)))
        except (json.JSONDecodeError, RecursionError) as error:
            raise FullcycleError(
                f"{where}, line {before + getattr(error, 'lineno', 1)}: this is not valid JSON. "
                "Give a list of objects, or one object on each line."
            ) from None
    return "\n".join(strict)


READERS: dict[str, Reader] = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".psv"), read_delimited),
    **dict.fromkeys((".parquet", ".pq"), _parquet),
    **dict.fromkeys((".arrow", ".feather"), _arrow),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), _json),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), read_workbook),
}
# The first bytes outrank the name: exports are often named wrongly, or not at all.
_SIGNATURES: dict[bytes, Reader] = {
    b"PAR1": _parquet,
    b"ARROW1": _arrow,
    b"PK\x03\x04": read_workbook,
    b"\xd0\xcf\x11\xe0": read_workbook,
    b'{"': _json,
    b"[{": _json,
}


def read_file(path: Path, reading: Reading) -> Iterator[pl.DataFrame]:
    try:
        with path.open("rb") as stream:
            start = stream.read(8)
    except OSError as error:
        raise FullcycleError(f"{reading.where} could not be opened: {error.strerror}.") from None
    if not start:
        raise FullcycleError(f"{reading.where} is empty.")
    signed = (reader for mark, reader in _SIGNATURES.items() if start.startswith(mark))
    reader = next(signed, READERS.get(path.suffix.lower(), read_delimited))
    try:
        if start.startswith(b"PK\x03\x04"):
            with zipfile.ZipFile(path) as packed:
                size = sum(member.file_size for member in packed.infolist())
            limits.check_size(size, path.stat().st_size, reading.where)
        yield from reader(path, reading)
    except UnicodeError:
        raise FullcycleError(
            f"{reading.where} is not in one known encoding. Save it as UTF-8, or set data.encoding."
        ) from None
    except (pl.exceptions.PolarsError, zipfile.BadZipFile) as error:
        cause = str(error).splitlines()[0]
        raise FullcycleError(f"{reading.where} is damaged or cut short: {cause}") from None

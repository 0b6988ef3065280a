"""Reads CSV and its relatives, leaving every cell as text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import polars as pl
import pyarrow as pa
from pyarrow import csv as arrow_csv

from fullcycle.data import limits
from fullcycle.data.formats.layout import tables
from fullcycle.data.formats.reading import Reading
from fullcycle.errors import FullcycleError

# Among those that fit equally well, the first wins: a comma may be a decimal mark, or prose.
_SEPARATORS = "\t;,|"
_SPACED_NUMBERS = re.compile(r"\d +-?\d")
_SAMPLE_CHARACTERS = 2**20
_SAMPLE_ROWS = 200
_BLOCK_BYTES = 2**23
_BLOCK_CELLS = 2**20


@dataclass
class _Dialect:
    separator: str
    quoted: bool = True
    width: int = 1
    fit: float = 0
    """The share of the first rows that have that width."""

    def rows(self, stream: TextIO, strict: bool = False) -> Any:
        return csv.reader(
            stream,
            delimiter=self.separator,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=strict,
        )


def read_delimited(path: Path, reading: Reading) -> Iterator[pl.DataFrame]:
    csv.field_size_limit(limits.MAX_CELL_BYTES)
    encoding = reading.encoding_of(path)
    with path.open(encoding=encoding, newline="") as stream:
        sample = stream.read(_SAMPLE_CHARACTERS)
        if sample.count("\0") > len(sample) / 500 + 8:
            raise reading.not_a_table()
        dialect = _sniff(sample, stream, reading)
        limits.check_columns(dialect.width, reading.where)
        reading.separator = dialect.separator
        yield from tables(_grids(path, encoding, stream, dialect, reading), reading)


def _sniff(sample: str, stream: TextIO, reading: Reading) -> _Dialect:
    # Tab-separated files are often written with no quoting, so that a quote is just a character.
    quoted_tabs = "\t" not in sample or _quotes_pair_up(stream)
    options = [
        _measure(sample, _Dialect(separator, quoted_tabs or separator != "\t"))
        for separator in _SEPARATORS
    ]
    best = max(options, key=lambda option: (option.width > 1) * option.fit)
    spaced = _measure(sample, _Dialect(" "))
    if best.width == 1 and spaced.width > 2 and spaced.fit == 1 and _SPACED_NUMBERS.search(sample):
        return spaced
    lone_name = sample.partition("\n")[0].strip('"\r ').casefold()
    if best.width == 1 or (best.fit < 0.9 and lone_name in map(str.casefold, reading.known)):
        return _Dialect("," if options[2].width == 1 and options[2].fit == 1 else "\x1f")
    return best


def _measure(sample: str, dialect: _Dialect) -> _Dialect:
    rows = islice(dialect.rows(io.StringIO(sample, newline="")), _SAMPLE_ROWS)
    widths = Counter(len(row) for row in rows if any(map(str.strip, row)))
    if widths:
        usual = max(widths, key=lambda width: (widths[width], width))
        dialect.fit = widths[usual] / widths.total()
        # Rows may leave out empty cells at their end, so a wider header sets the width.
        dialect.width = max(usual, next(iter(widths)))
    return dialect


def _quotes_pair_up(stream: TextIO) -> bool:
    stream.seek(0)
    try:
        for _ in _Dialect("\t").rows(stream, strict=True):
            pass
    except csv.Error:
        return False
    return True


def _grids(
    path: Path, encoding: str, stream: TextIO, dialect: _Dialect, reading: Reading
) -> Iterator[pl.DataFrame]:
    """Arrow reads for as long as the file is regular. Python's slower reader takes the rest."""
    names = [str(place) for place in range(dialect.width)]
    done = 0
    try:
        for batch in _regular_batches(path, encoding, dialect, names):
            grid, spaced = pl.DataFrame(batch), pl.col(_columns_with_spaces(batch))
            # A line break in a cell may be a stray quote that has swallowed rows.
            doubtful = spaced.str.contains("\n", literal=True) | spaced.str.starts_with(' "')
            if dialect.quoted and any(column[0] for column in grid.select(doubtful.any())):
                break
            done += grid.height
            yield grid.with_columns(spaced.str.strip_chars())
        else:
            return
    except pa.ArrowInvalid:
        pass
    rows = islice(_padded_rows(stream, dialect, reading), done, None)
    while block := list(islice(rows, max(_SAMPLE_ROWS, _BLOCK_CELLS // dialect.width))):
        yield pl.DataFrame(block, dict.fromkeys(names, pl.String), orient="row")


def _columns_with_spaces(batch: pa.RecordBatch) -> list[str]:
    """Most columns have no space or line break at all, which their raw bytes show at once."""
    raw = (np.frombuffer(column.buffers()[2] or b"", np.uint8) for column in batch.columns)
    pairs = zip(batch.column_names, raw, strict=True)
    return [name for name, data in pairs if data.min(initial=255) <= ord(" ")]


def _regular_batches(
    path: Path, encoding: str, dialect: _Dialect, names: list[str]
) -> Iterator[pa.RecordBatch]:
    with pa.OSFile(str(path)) as file:
        yield from arrow_csv.open_csv(
            file,
            arrow_csv.ReadOptions(
                column_names=names, encoding=encoding.removesuffix("-sig"), block_size=_BLOCK_BYTES
            ),
            arrow_csv.ParseOptions(
                delimiter=dialect.separator,
                quote_char=dialect.quoted and '"',
                newlines_in_values=True,
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )


def _padded_rows(stream: TextIO, dialect: _Dialect, reading: Reading) -> Iterator[list[str]]:
    stream.seek(0)
    rows, width, line = dialect.rows(stream, strict=True), dialect.width, 1
    try:
        for row in rows:
            if any(map(str.strip, row[width:])):
                raise FullcycleError(
                    f"{reading.where}, line {line}: there are {len(row)} cells where other lines "
                    f"have {width}. Put quotes around a value that holds {dialect.separator!r}."
                )
            if row:
                yield [cell.strip() for cell in row[:width]] + [""] * (width - len(row))
            line = rows.line_num + 1
    except csv.Error as error:
        raise FullcycleError(
            f"{reading.where}, line {line}: a quoted value does not end properly ({error}). "
            'Close the quote, and write a quote inside a value as "".'
        ) from None

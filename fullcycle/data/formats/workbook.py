"""Reads a sheet of an Excel or OpenDocument workbook."""

from collections.abc import Iterator
from pathlib import Path

import fastexcel
import polars as pl

from fullcycle.data.formats.layout import MOST_TITLE_ROWS, count_known_names, tables
from fullcycle.data.formats.reading import Reading
from fullcycle.errors import FullcycleError, require_known


def read_workbook(path: Path, reading: Reading) -> Iterator[pl.DataFrame]:
    try:
        book = fastexcel.read_excel(path.read_bytes())
        names = book.sheet_names
        if (chosen := reading.settings.sheet) and len(names) > 1:
            require_known(chosen, names, "sheet", f"data.sheet, in {reading.where}")
            names = [chosen]
        grids = {name: _cells(book, name) for name in names}
    except fastexcel.FastExcelError as error:
        cause = str(error).splitlines()[0]
        raise FullcycleError(f"{reading.where} cannot be opened as a workbook: {cause}") from None

    def promise(name: str) -> tuple[int, int]:
        grid = grids[name]
        named = (count_known_names(row, reading) for row in grid.head(MOST_TITLE_ROWS).rows())
        return max(named, default=0), grid.height * grid.width

    best = max(names, key=promise)
    if sum(not grid.is_empty() for grid in grids.values()) > 1:
        reading.note(f"sheet {best!r} was read. To read another, set data.sheet.")
    yield from tables(iter([grids[best]]), reading)


def _cells(book: fastexcel.ExcelReader, sheet: str) -> pl.DataFrame:
    """Every cell as text. The library rounds fractions that it spells, so those are read twice."""
    texts = book.load_sheet(sheet, header_row=None, dtypes="string").to_polars()
    numbers = book.load_sheet(sheet, header_row=None, dtypes="float").to_polars()
    columns = []
    for text, number in zip(texts, numbers, strict=True):
        rounded = (text.cast(pl.Float64, strict=False) != number).fill_null(False)
        columns.append(
            number.cast(pl.String).zip_with(rounded, text).fill_null("").str.strip_chars()
        )
    return pl.DataFrame(columns)

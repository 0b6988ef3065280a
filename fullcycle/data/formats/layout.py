"""Finds the table in a grid of text: below any title, under its header, above any total."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

import polars as pl

from fullcycle.data.formats.reading import Reading
from fullcycle.errors import FullcycleError
from fullcycle.schema.cells import is_missing
from fullcycle.schema.columns import name_key
from fullcycle.schema.frames import distinct_names

Row = Sequence[str]

_SAMPLE_ROWS = 200
MOST_TITLE_ROWS = 30
_QUANTITY = re.compile(r"[-+$€£]?[.,]?\d[\d.,:/ TZ+-]*([eE][-+]?\d+)?%?")
_FOOTER = re.compile(r"(?i)((grand )?totals?|sum|summe|gesamt|合计|合計):?|```|\(\d+ rows?\)")


def tables(grids: Iterator[pl.DataFrame], reading: Reading) -> Iterator[pl.DataFrame]:
    """Named frames from consecutive blocks of cells that have no padding."""
    filled = (grid for grid in map(_without_blank_rows, grids) if grid.height)
    if (first := next(filled, None)) is None:
        raise FullcycleError(f"{reading.where} is empty.")
    sample = first.head(_SAMPLE_ROWS).rows()
    start = _first_table_row(sample, reading)
    if start:
        reading.note(f"skipped {start} line{'s' * (start > 1)} above the table.")
    names, has_header = _names(sample[start:], reading)
    blocks = chain([first.slice(start + has_header)], filled, [None])
    for block, following in pairwise(blocks):
        assert block is not None
        if following is None and _ends_in_footer(block):
            reading.note("skipped the last line, which is a total or a footer.")
            block = block.head(-1)
        yield block.rename(dict(zip(block.columns, names, strict=True)))


def _without_blank_rows(grid: pl.DataFrame) -> pl.DataFrame:
    if grid.is_empty() or not (grid.to_series() == "").any():
        return grid
    return grid.filter(pl.any_horizontal(pl.all() != ""))


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def count_known_names(row: Row, reading: Reading) -> int:
    return len({name_key(cell) for cell in row} & {name_key(name) for name in reading.known})


def _first_table_row(rows: Sequence[Row], reading: Reading) -> int:
    top = rows[:MOST_TITLE_ROWS]
    fullest = max(map(_filled, rows))
    start = next((at for at, row in enumerate(rows) if _filled(row) > 0.6 * fullest), 0)
    named = max(
        range(len(top)), key=lambda at: (count_known_names(top[at], reading), _filled(top[at]))
    )
    if count_known_names(top[named], reading) and (named <= start or _is_header(rows[named:])):
        return named
    if _is_header(rows[start:]):
        return start
    # With no header to go by, a sparse first row may be data. Only a lone cell is a title.
    return next(at for at, row in enumerate(rows) if _filled(row) >= min(2, fullest))


def _is_header(rows: Sequence[Row]) -> bool | None:
    """Is the first row unlike those below it? None if nothing tells."""
    first, *body = rows
    counted = [int(cell) for cell in first if cell.isdecimal() and len(cell) < 5]
    if len(counted) > 2 and all(after == before + 1 for before, after in pairwise(counted)):
        return True
    numbers = seen = unseen = 0
    for heading, *cells in zip(first, *body, strict=True):
        values = [cell for cell in cells if not is_missing(cell)]
        if is_missing(heading) or not values:
            continue
        if sum(bool(_QUANTITY.fullmatch(value)) for value in values) > 0.9 * len(values):
            if not _QUANTITY.fullmatch(heading):
                return True
            numbers += 1
        elif heading in values:
            seen += 1
        elif len(set(values)) <= len(values) / 10:
            unseen += 1
    if not numbers + seen + unseen:
        return None
    return unseen > seen + (numbers > 0) / 2 if seen else bool(unseen)


def _names(rows: Sequence[Row], reading: Reading) -> tuple[list[str], bool]:
    """The columns' names, and whether the first row is a header."""
    first, width = rows[0], len(rows[0])
    verdict = _is_header(rows)
    known = count_known_names(first, reading)
    if known > width / 2 or (known and (verdict is not False or not reading.order)):
        return distinct_names(first), True
    features = [name for name in reading.order if name not in reading.targets]
    fitting = next((names for names in (reading.order, features) if len(names) == width), None)
    has_numbers = any(_QUANTITY.fullmatch(cell) for cell in first)
    numbered = reading.order[:1] == distinct_names([""])
    if verdict is None:
        verdict = not has_numbers and not (fitting and (reading.settings.columns or numbered))
    if fitting and reading.settings.columns:
        return distinct_names(fitting), verdict and not has_numbers
    if verdict:
        return distinct_names(first), True
    if fitting:
        return distinct_names(fitting), False
    if reading.settings.columns:
        raise FullcycleError(
            f"{reading.where} has {width} columns and no header, "
            f"but data.columns names {len(reading.order)}."
        )
    reading.note("it has no header, so its columns are numbered. Name them in data.columns.")
    return distinct_names([""] * width), False


def _ends_in_footer(block: pl.DataFrame) -> bool:
    if min(block.shape) < 2:
        return False
    (place, word), *sums = ((place, cell) for place, cell in enumerate(block.row(-1)) if cell)
    if not _FOOTER.fullmatch(word) or not all(_QUANTITY.fullmatch(cell) for _, cell in sums):
        return False
    return (block.to_series(place) == word).sum() == 1

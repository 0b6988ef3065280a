"""Reads a large text file's plain numbers batch by batch, so that their text is never all held."""

from collections.abc import Callable, Iterable, Mapping

import polars as pl

from fullcycle.schema import cells

# A code, or more digits than a float holds.
_NO_QUANTITY = r"^(0\d|\d{16})"


def join_with_numbers(
    batches: Iterable[pl.DataFrame],
    pointed: Mapping[str, bool],
    again: Callable[[], Iterable[pl.DataFrame]],
) -> pl.DataFrame:
    """`pointed` says of each likely number whether its decimal mark is known to be a point.

    A column in which any cell turns out to need closer reading is taken as text, from `again`.
    """
    plain, parts = dict(pointed), []
    for rows in batches:
        numbers = {name: _plain(rows[name], plain[name]) for name in plain}
        plain = {name: plain[name] for name in plain if numbers[name] is not None}
        parts.append(rows.with_columns(numbers[name] for name in plain))
    if not (failed := [name for name in pointed if name not in plain]):
        return pl.concat(parts)
    texts = pl.concat(rows[failed] for rows in again())
    return pl.DataFrame([*pl.concat(rows.drop(failed) for rows in parts), *texts])[rows.columns]


def _plain(texts: pl.Series, pointed: bool) -> pl.Series | None:
    numbers = texts.cast(pl.Float64 if pointed else pl.Int64, strict=False).cast(pl.Float64)
    if numbers.has_nulls():
        odd = texts.filter(numbers.is_null()).drop_nulls().unique()
        if not all(map(cells.is_missing, odd)):
            return None
    whole = texts.filter(numbers == numbers.floor()) if pointed else texts
    return None if whole.str.contains(_NO_QUANTITY).any() else numbers

"""Tells which columns drift by their nature, and which have nothing to compare."""

import re

import polars as pl

from fullcycle.reports.drift import Status

_SAMPLE = 5_000
_ID_WORDS = {"id", "uuid", "guid", "key", "index", "idx", "unnamed"}
_TIME_WORDS = {"timestamp", "datetime", "date", "epoch", "ts"}
_DATE = r"^\s*(\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})([T ]|$)"


def role(column: pl.Series) -> Status:
    """`steady` for an ordinary column."""
    seen = column.gather_every(1 + len(column) // _SAMPLE)
    seen = (seen.fill_nan(None) if seen.dtype.is_float() else seen).drop_nulls()
    if seen.is_empty():
        return "empty"
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column.name).lower())
    if _is_time(seen, words):
        return "time"
    if seen.n_unique() == 1:
        return "constant"
    return "id" if _is_id(seen, words, len(column)) else "steady"


def is_prose(column: pl.Series) -> bool:
    seen = column.head(_SAMPLE).drop_nulls()
    if seen.dtype != pl.String or seen.n_unique() < max(len(seen) / 2, 20):
        return False
    return seen.str.contains(r"\S\s+\S+\s+\S").sum() > len(seen) / 2


def _is_time(seen: pl.Series, words: list[str]) -> bool:
    if seen.dtype == pl.String:
        return seen.str.contains(_DATE).sum() > 0.9 * len(seen)
    if not seen.dtype.is_numeric():
        return seen.dtype in (pl.Date, pl.Datetime)
    # Seconds since 1970, or finer, from 2001 on.
    counts_seconds = bool((seen >= 1e9).all()) and words[-1:] in (["time"], ["at"])
    return counts_seconds or words == ["year"] or bool(_TIME_WORDS & set(words[-1:]))


def _is_id(seen: pl.Series, words: list[str], rows: int) -> bool:
    distinct = seen.n_unique() / len(seen)
    if seen.dtype.is_float() and not (seen == seen.round()).all():
        return False
    if _ID_WORDS & set(words[-1:]) and distinct > 0.2:
        return True
    if len(seen) < 20 or distinct < 0.95:
        return False
    if not seen.dtype.is_numeric():
        return True
    values = seen.cast(pl.Float64).to_numpy()
    return distinct == 1 and values.max() - values.min() < 3 * rows

"""Infers what each column is from its values."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from fullcycle.errors import FullcycleError
from fullcycle.params.data import Kind
from fullcycle.schema import cells
from fullcycle.schema.columns import Column
from fullcycle.schema.parse import Parsed, as_text, parse, read_cells

_SAMPLE = 5_000
_FEW_VALUES = 20
_MOST_RESPELT = 1_000
_NEARLY_ALL = 0.9
_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid)$|^id[\W_]|^(user|item|movie|customer|product)id$)|[a-z](Id|ID)$"
)
_CODE_NAME = re.compile(r"(?i)(^|[\W_])(zip|(zip|post|postal)?_?code)$")
_TEXT_NAME = re.compile(
    r"(?i)(^|[\W_])(text|title|review|comment|message|description|query|sentence|tweet)s?$"
)
_ROW_NUMBER_NAME = re.compile(r"(?i)unnamed: \d+|index|idx|row[ _]?(no|num|number)?|key")
_WITH_UNIT = r"^[-+]?\d(?:[\d.,]*\d)?\s?([^\d\s.,+-]{1,6})$"
_UNSPACED_SCRIPT = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]"
_AUDIO_STARTS = (b"fLaC", b"OggS", b"ID3", b"FORM", b"\xff\xfb", b"\xff\xf3")


def typed(frame: pl.DataFrame) -> pl.DataFrame:
    """The frame with its kinds inferred and applied. A cell that does not fit becomes null."""
    return pl.DataFrame([read_column(given, infer_kind(given))[1].values for given in frame])


def read_column(
    given: pl.Series, kind: Kind, missing: Sequence[str] = (), spelling: Mapping[str, Any] = {}
) -> tuple[Column, Parsed]:
    """The values as the given kind, and a Column that reads new ones in the same way."""
    column = Column(name=given.name, kind=kind, **spelling)
    parsed = parse(given, column, missing)
    if kind == "number" and parsed.unreadable and (unit := _unit(_sample(given, missing))):
        column.unit = unit
        parsed = parse(given, column, missing)
    for text in parsed.ambiguous[:1]:
        row = (as_text(given) == text).arg_true()[0]
        raise FullcycleError(f"Row {row + 1}, column {given.name!r}: {parsed.unreadable[text]}.")
    if kind == "number" and parsed.values.max() == 1 and parsed.values.is_in([0.0, 1.0]).all():
        column.no_yes = ("0", "1")
    if kind == "category":
        parsed.values = _one_spelling(parsed.values, column)
    return column, parsed


def infer_kind(given: pl.Series, missing: Sequence[str] = ()) -> Kind:
    if given.dtype == pl.Binary:
        first = next(iter(given.drop_nulls().head(1)), b"")
        return "audio" if first.startswith(_AUDIO_STARTS) or first[8:12] == b"WAVE" else "image"
    if given.dtype in (pl.Date, pl.Datetime):
        return "date"
    if given.dtype == pl.Duration:
        return "number"
    sample = _sample(given, missing)
    if sample.is_empty():
        return "number" if given.dtype.is_numeric() else "category"
    if not sample.cast(pl.Float64, strict=False).has_nulls():
        return "category" if _are_codes(sample) else "number"
    if sample.str.to_lowercase().is_in(["true", "false"]).all():
        return "category"
    if _fits(sample, Column(name="", kind="number", decimal=".", unit=_unit(sample))):
        return "category" if _are_codes(sample) else "number"
    as_dates = Column(name="", kind="date", date_order="day_first")
    if _fits(sample, as_dates) and not are_versions(sample):
        return "date"
    return "text" if _is_prose(sample) else "category"


def are_versions(sample: pl.Series) -> bool:
    """1.2.10 could be a date, but those who write dates so pad them with zeros."""
    short = sample.str.contains(r"^[0-9]+\.[0-9]+\.[0-9]{1,2}$")
    return (short & ~sample.str.contains(r"^([0-9]{2}|[0-9]{4})\.[0-9]{2}\.")).any()


def has_id_name(name: str) -> bool:
    return bool(_ID_NAME.search(name))


def is_identifier(values: pl.Series, kind: Kind) -> bool:
    """Does nearly every row have a value of its own that says nothing but which row it is?"""
    present = values.drop_nulls()
    if len(present) < _FEW_VALUES or kind not in ("category", "number"):
        return False
    first = present.head(_SAMPLE)
    if first.n_unique() < len(first) / 2 or (kind == "number" and (first != first.round()).any()):
        return False
    distinct = present.n_unique()
    if distinct < _NEARLY_ALL * len(present):
        return False
    if kind == "category" or _ROW_NUMBER_NAME.fullmatch(values.name):
        return True
    return bool(np.ptp(present.to_numpy()) < 1.1 * distinct)


def spread_sample(given: pl.Series, size: int) -> pl.Series:
    """Filled cells from all through a column, however sparse it is."""

    def filled(values: pl.Series) -> pl.Series:
        return values.filter(values != "") if values.dtype == pl.String else values.drop_nulls()

    def draw(values: pl.Series) -> pl.Series:
        if len(values) <= size:
            return values
        return values.gather(np.random.default_rng(0).choice(len(values), size, replace=False))

    sample = filled(draw(given))
    return sample if len(sample) > size / 2 or len(given) <= size else draw(filled(given))


def _sample(given: pl.Series, missing: Sequence[str]) -> pl.Series:
    """Tidy text of cells that are not missing."""
    texts = as_text(spread_sample(given, _SAMPLE))
    if not missing and not texts.cast(pl.Float64, strict=False).fill_nan(None).has_nulls():
        return texts
    return read_cells(texts, str, pl.String(), missing).values.drop_nulls()


def _fits(sample: pl.Series, column: Column) -> bool:
    if not sample.str.contains(r"\d").sum() > len(sample) / 10:
        return False
    parsed = parse(sample, column)
    bad = int(sample.is_in(list(parsed.unreadable)).sum())
    good = len(sample) - parsed.values.null_count()
    if parsed.values.n_unique() > _FEW_VALUES:
        return bad <= good / 4 or len(parsed.unreadable) <= 2
    # Among few values, one that keeps coming back, as "5+" would, is a category like the rest.
    return good > 0 and bad <= min(good / 2, max(2, good / 500))


def _unit(sample: pl.Series) -> str | None:
    """What follows nearly every number, if one thing does."""
    units = sample.str.extract(_WITH_UNIT).drop_nulls()
    if len(units) > _NEARLY_ALL * len(sample) and units.n_unique() == 1:
        return units[0]
    return None


def _are_codes(sample: pl.Series) -> bool:
    if not sample.str.contains(r"^\d+(\.0+)?$").sum() > _NEARLY_ALL * len(sample):
        return False
    # A float cannot hold more than 15 digits.
    padded_or_long = sample.str.contains(r"^(0\d+|\d{16,})$").any()
    return padded_or_long or has_id_name(sample.name) or bool(_CODE_NAME.search(sample.name))


def _is_prose(sample: pl.Series) -> bool:
    spaced, unspaced = sample.str.count_matches(r"\S+"), sample.str.count_matches(_UNSPACED_SCRIPT)
    words = float(np.mean((spaced + unspaced / 2).to_numpy()))
    distinct = sample.n_unique()
    varied = distinct > len(sample) / 2 or distinct > 500
    has_prose_name = bool(_TEXT_NAME.search(sample.name))
    return (varied and (words >= 3 or has_prose_name)) or (words >= 5 and distinct > _FEW_VALUES)


def commonest_spellings(values: pl.Series, key: Callable[[str], str]) -> dict[str, str]:
    """Each rarer spelling of a value, with the usual one that has the same key."""
    counts = values.drop_nulls().alias("spelt").value_counts(name="rows")
    usual: dict[str, str] = {}
    spellings = counts.sort("rows", "spelt", descending=[True, False])["spelt"]
    chosen = {spelt: usual.setdefault(key(spelt), spelt) for spelt in spellings}
    return {spelt: common for spelt, common in chosen.items() if spelt != common}


def _one_spelling(values: pl.Series, column: Column) -> pl.Series:
    """Spell each category in one way, and note in the column what new values should follow."""
    distinct = values.drop_nulls()
    if distinct.head(_SAMPLE).n_unique() <= _MOST_RESPELT:
        distinct = distinct.unique()
    # Among many values, such as generated ids, letter case may be all that tells two apart.
    if len(distinct) <= _MOST_RESPELT and distinct.str.to_lowercase().is_duplicated().any():
        values = values.replace(commonest_spellings(values, str.lower))
        distinct = values.drop_nulls().unique()
    if len(distinct) <= len(cells.BOOLEANS):
        truths = {cells.BOOLEANS.get(word.lower()): word for word in distinct.sort()}
        if set(truths) == {False, True} and len(distinct) == 2:
            column.no_yes = (truths[False], truths[True])
    widths = distinct.str.len_bytes().unique()
    if len(widths) == 1 and distinct.str.contains(r"^\d+$").all():
        column.digits = widths[0] if distinct.str.starts_with("0").any() else None
    return values

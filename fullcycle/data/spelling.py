"""Settles the cells that have two readings, 1,234 and 03/04/2020, from the rest of their file."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from fullcycle.data.formats.reading import Reading
from fullcycle.data.types import are_versions, infer_kind, spread_sample
from fullcycle.errors import FullcycleError
from fullcycle.params.data import DateOrder, DecimalMark, Kind
from fullcycle.schema import cells
from fullcycle.schema.columns import Column, name_key
from fullcycle.schema.dates import YEAR_LAST

_SAMPLE = 500
# A few rows to be scored may all happen to have three decimals.
_BY_CHANCE = 5
_NUMBER_LIKE = r"^[-+(]?[$€£¥₹]? ?[-+]?\d[\d.,'\s]*([eE][-+]?\d+)?\)?\s?[^\d\s]{0,6}$"
_TWO_WAY_NUMBER = r"^(\D*[1-9]\d{0,2})[.,](\d{3}\D*)$"


class Speller:
    """Rewrites one file's two-way cells plainly. What one batch shows holds for the next."""

    def __init__(self, reading: Reading, trained: Mapping[str, Column]) -> None:
        self._reading, self._trained = reading, trained
        self._marks: dict[str, DecimalMark] = {}
        self._orders: dict[str, DateOrder] = {}
        self._whole: list[str] = []
        self._apparent: dict[str, str | None] = {}
        self.learnt: dict[str, dict[str, Any]] = {}
        """For each column, the fields of Column that record how it was spelt."""

    def study(self, rows: pl.DataFrame) -> None:
        for texts in self._columns(rows.drop(self._marks), "number"):
            if mark := _decimal_shown(texts):
                self._marks[texts.name] = mark
        for texts in self._columns(rows.drop(self._orders), "date"):
            if order := _order_shown(texts):
                self._orders[texts.name] = order

    def plain_numbers(self, first: pl.DataFrame, decided: Mapping[str, Kind]) -> dict[str, bool]:
        """The columns that start as numbers, each with whether it has shown a decimal point."""
        settings, found = self._reading.settings, {}
        named = {name_key(name) for names in settings.named_columns.values() for name in names}
        for texts in first.select(pl.col(pl.String)):
            if name_key(texts.name) in named or not (sample := texts.head(_SAMPLE)).ne("").any():
                continue
            is_number = infer_kind(sample) == decided.get(texts.name, "number") == "number"
            if is_number and (mark := _decimal_shown(texts)) != ",":
                found[texts.name] = mark is not None
                self._marks |= {texts.name: mark} if mark else {}
        self._whole = [name for name, pointed in found.items() if not pointed]
        return found

    def is_in_doubt(self, rows: pl.DataFrame) -> bool:
        """Do these rows hold two-way cells in a column that has not yet shown its spelling?"""
        numbers = self._columns(rows.drop(self._marks), "number")
        dates = self._columns(rows.drop(self._orders), "date")
        either = f"{_TWO_WAY_NUMBER}|{YEAR_LAST}"
        return any(texts.str.contains(either).any() for texts in numbers + dates)

    def respell(self, rows: pl.DataFrame) -> pl.DataFrame:
        settings, plain = self._reading.settings, []
        for texts in self._columns(rows, "number"):
            if not (mark := self._mark(texts.name)):
                self._refuse_doubtful_points(texts)
            if mark == "," or (mark and texts.str.contains(",", literal=True).any()):
                self.learnt[texts.name] = {"decimal": mark}
                plain.append(_plain_numbers(texts, mark))
        for name in self._whole:  # read already, but later rows may have decimals
            if self._mark(name) == ",":
                self.learnt[name] = {"decimal": ","}
        for texts in self._columns(rows, "date"):
            if order := _choose(texts.name, self._orders, settings.date_order):
                self.learnt[texts.name] = {"date_order": order}
                plain.append(_plain_dates(texts, order))
        return rows.with_columns(plain)

    def _mark(self, name: str) -> DecimalMark | None:
        if shown := _choose(name, self._marks, self._reading.settings.decimal):
            return shown
        if self._reading.separator == ",":
            return "."
        trained = self._trained.get(name)
        return trained.decimal if trained and self._reading.separator else None

    def _refuse_doubtful_points(self, texts: pl.Series) -> None:
        """Semicolons go with decimal commas, so in such a file a point may mark thousands."""
        if self._reading.separator != ";":
            return
        doubtful = texts.filter(texts.str.contains(_TWO_WAY_NUMBER.replace("[.,]", r"\.")))
        if len(doubtful) > (_BY_CHANCE if self._trained else 0):
            raise FullcycleError(
                f"{self._reading.where}, column {texts.name!r}: the point in {doubtful[0]!r} could "
                "mark decimals or thousands. Set data.decimal to '.' or ',', or save the file "
                "with commas between its cells."
            )

    def _columns(self, rows: pl.DataFrame, kind: str) -> list[pl.Series]:
        """The text columns that are of this kind or, where nothing says, look it."""
        settings = self._reading.settings
        kinds = {name: column.kind for name, column in self._trained.items()} | settings.types
        if settings.task not in (None, "regression"):
            kinds |= dict.fromkeys(settings.target, "category")
        texts = [values for values in rows if values.dtype == pl.String]
        for values in texts:
            is_new = values.name not in kinds and values.name not in self._apparent
            # A column that is empty so far is looked at again in the next batch.
            if is_new and len(sample := spread_sample(values, _SAMPLE)):
                self._apparent[values.name] = _apparent_kind(sample)
        return [
            each for each in texts if kinds.get(each.name, self._apparent.get(each.name)) == kind
        ]


def _apparent_kind(sample: pl.Series) -> str | None:
    for kind, pattern in (("date", YEAR_LAST), ("number", _NUMBER_LIKE)):
        others = sample.filter(~sample.str.contains(pattern)).to_list()
        if not (fitting := len(sample) - len(others)):
            continue
        missing = sum(cells.is_missing(text, cells.NO_QUANTITY) for text in others)
        if fitting > 2 * (len(others) - missing):
            return None if kind == "date" and are_versions(sample) else kind
    return None


def _choose[Choice](
    name: str, shown: Mapping[str, Choice], setting: Choice | None
) -> Choice | None:
    """What the column shows, or else the setting, or else what all other columns show."""
    elsewhere = set(shown.values())
    return shown.get(name) or setting or (elsewhere.pop() if len(elsewhere) == 1 else None)


def _decimal_shown(texts: pl.Series) -> DecimalMark | None:
    if len(texts) > _SAMPLE and (early := _decimal_shown(texts.head(_SAMPLE))):
        return early
    marked = texts.filter(texts.str.contains_any([".", ","]))
    telling = marked.filter(~marked.str.contains(_TWO_WAY_NUMBER)).head(_SAMPLE)
    numbers = telling.str.extract(r"(\d[\d.,]*\d)").drop_nulls().to_list()
    fits = [tuple(cells.readings(number)) for number in numbers]
    points, commas = fits.count((".",)), fits.count((",",))
    are_lists = fits.count(()) > len(fits) / 10  # as in 1,4,7
    return None if points == commas or are_lists else "." if points > commas else ","


def _order_shown(texts: pl.Series) -> DateOrder | None:
    parts = texts.unique().str.extract_groups(YEAR_LAST).struct.unnest()
    first, second = (parts.to_series(at).cast(pl.Int8, strict=False) for at in (0, 1))
    days_first = ((first > 12) & (second <= 12)).sum()
    months_first = ((second > 12) & (first <= 12)).sum()
    # A few slips do not outweigh the rest, but a real mixture shows nothing.
    if days_first > 20 * months_first:
        return "day_first"
    return "month_first" if months_first > 20 * days_first else None


def _plain_numbers(texts: pl.Series, mark: DecimalMark) -> pl.Series:
    thousands = "," if mark == "." else r"\."
    whole = texts.str.replace(_TWO_WAY_NUMBER.replace("[.,]", thousands), "${1}${2}")
    return whole.str.replace(r"^(\D*\d+),(\d+\D*)$", "${1}.${2}") if mark == "," else whole


def _plain_dates(texts: pl.Series, order: DateOrder) -> pl.Series:
    day, month = ("${1}", "${2}") if order == "day_first" else ("${2}", "${1}")
    small = r"^(0?\d|1[0-2])[-/.](0?\d|1[0-2])[-/.]"
    for year, century in ((r"\d{4}", ""), (r"69|[7-9]\d", "19"), (r"\d\d", "20")):
        pattern = rf"{small}({year})(?:,?( )|(T)|$)"
        texts = texts.str.replace(pattern, f"{century}${{3}}-{month}-{day}${{4}}${{5}}")
    return texts

"""Reads one date, however it is spelt, as a time in UTC."""

import re
from datetime import UTC, datetime, timedelta

from dateutil import parser

from fullcycle.params.data import DateOrder
from fullcycle.schema.cells import NO_QUANTITY, AmbiguousError

YEAR_LAST = r"^(\d{1,2})[-/.](\d{1,2})[-/.](\d{4}|\d{2})(?:[ T,]+(\d{1,2}:.*))?$"
_YEAR_LAST = re.compile(YEAR_LAST)
_YEAR_FIRST = re.compile(
    r"(\d{4}) ?[-/.年] ?(\d{1,2})(?: ?[-/.月] ?(\d{1,2})日?(?:[ T]+(.+))?|月)?"
)
# Days since 1900, which a spreadsheet shows when a date has lost its format.
_SERIAL = re.compile(r"[1-6]\d{4}(\.\d+)?")
_QUARTER = re.compile(r"(\d{4})[- ]?[Qq]([1-4])")
_MONTH = r"(?<![a-z])(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# The parser would take a missing year from today's date, so a year must be there.
_MONTH_NAME = re.compile(rf"(?i){_MONTH}.*\b\d{{4}}\b|^\d{{1,4}}[- /]?{_MONTH}[- /]?\d\d")
_LONGEST = 64
_HOUR = 3600
_ZONES = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONES |= {"CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "UTC": 0, "GMT": 0, "Z": 0}


def date(text: str, order: DateOrder | None = None) -> datetime | None:
    """The moment in UTC. A time with no offset is taken to be in UTC already."""
    if text.lower() in NO_QUANTITY:
        return None
    try:
        moment = _standard(text) or _spelt_otherwise(text, order)
        return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    except OverflowError:
        raise ValueError(text) from None


def _standard(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return None


def _spelt_otherwise(text: str, order: DateOrder | None) -> datetime:
    if len(text) > _LONGEST:
        raise ValueError(text)
    if found := _YEAR_FIRST.fullmatch(text):
        return _on(int(found[1]), int(found[2]), int(found[3] or 1), found[4])
    if found := _YEAR_LAST.match(text):
        day, month = _day_and_month(int(found[1]), int(found[2]), order)
        year = int(found[3])
        if len(found[3]) == 2:
            year += 2000 if year < 69 else 1900  # as POSIX has it
        return _on(year, month, day, found[4])
    if _SERIAL.fullmatch(text):
        return datetime(1899, 12, 30) + timedelta(seconds=round(float(text) * 24 * _HOUR))
    if found := _QUARTER.fullmatch(text):
        return datetime(int(found[1]), int(found[2]) * 3 - 2, 1)
    if _MONTH_NAME.search(text):
        return parser.parse(text, default=datetime(2000, 1, 1), tzinfos=_offset)
    raise ValueError(text)


def _day_and_month(first: int, second: int, order: DateOrder | None) -> tuple[int, int]:
    if max(first, second) > 12 or first == second:
        return max(first, second), min(first, second)
    if order is None:
        raise AmbiguousError(
            "could have the day or the month first. "
            "Write it as YYYY-MM-DD, or set data.date_order to day_first or month_first"
        )
    return (first, second) if order == "day_first" else (second, first)


def _on(year: int, month: int, day: int, clock: str | None) -> datetime:
    midnight = datetime(year, month, day)
    if clock is None:
        return midnight
    standard = _standard(f"{midnight.date()}T{clock}")
    return standard or parser.parse(clock, default=midnight, tzinfos=_offset)


def _offset(zone: str | None, seconds: int | None) -> int | None:
    """Keeps the parser from reading a zone's name by this computer's own zone."""
    if zone is None or seconds is not None:
        return seconds
    if zone not in _ZONES:
        raise ValueError(zone)
    return _ZONES[zone] * _HOUR

"""Lengths of time, as people write them."""

import re
from datetime import timedelta
from typing import Annotated, Any

from pydantic import BeforeValidator

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def parse_duration(given: Any) -> timedelta:
    if isinstance(given, timedelta):
        return given
    found = re.fullmatch(r"(\d{1,6}(?:\.\d+)?) ?([a-z]+)", str(given).strip().lower())
    unit = _UNITS.get(found[2][0], "") if found else ""
    if not found or not unit.startswith(found[2].replace("mins", "min").replace("hr", "h")):
        raise ValueError(f"{given!r} is not a length of time. Write it as 30s, 15m, 6h, 1d or 2w.")
    return timedelta(**{unit: float(found[1])})


Duration = Annotated[timedelta, BeforeValidator(parse_duration)]


def in_words(length: timedelta) -> str:
    """In the largest unit that measures it exactly."""
    for letter, unit in reversed(_UNITS.items()):
        if not length % (one := timedelta(**{unit: 1})):
            return f"{length // one}{letter}"
    return f"{length.total_seconds():g}s"

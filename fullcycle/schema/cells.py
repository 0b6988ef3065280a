"""Reads one cell. No result depends on another cell, so a row means the same in any batch.

Each reader takes tidy text. It raises ValueError for text that it cannot read.
"""

import math
import re
import unicodedata
from collections.abc import Collection

from fullcycle.params.data import DecimalMark

MISSING_MARKS = frozenset(
    {"", "?", "na", "n/a", "n.a.", "nan", "nat", "null", "<na>", "\\n"}
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
)
# These can be categories, but never numbers or dates.
NO_QUANTITY = frozenset({"-", "--", "\u2013", "\u2014", ".", "none", "missing"})
BOOLEANS = dict.fromkeys(("false", "no", "n", "f", "off", "0"), False) | dict.fromkeys(
    ("true", "yes", "y", "t", "on", "1"), True
)

_PADDING = " \t\r\n\f\v\0\ufeff\u200b\u2009\u3000"
_PLAIN_DECIMAL = re.compile(r"-?(0|[1-9]\d*)\.\d+")
_WHOLE = re.compile(r"(-?(?:0|[1-9]\d*))\.0+")
_ORNAMENTS = re.compile(r"^([-+]?)[$€£¥₹] ?| ?[$€£¥₹%]$")
_SPACED_THOUSANDS = re.compile(r"(?<=\d)[ '\u2019](?=\d{3}(?!\d))")
_WITH_MARK = {
    ".": re.compile(r"[-+]?([1-9]\d{0,2}((,\d\d)*,\d{3})+|\d*)(\.\d*)?([eE][-+]?\d+)?"),
    ",": re.compile(r"[-+]?([1-9]\d{0,2}(\.\d{3})+|\d*)(,\d+)?([eE][-+]?\d+)?"),
}


class AmbiguousError(ValueError):
    """The text has two readings. The message names the setting that chooses."""


def tidy(text: str) -> str:
    """Text without padding, and with one spelling for accents and spaces."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\xa0", " ").replace("\u202f", " ")
    return text.strip(_PADDING)


def is_missing(text: str, own_marks: Collection[str] = ()) -> bool:
    folded = text.lower()
    return folded in MISSING_MARKS or folded in own_marks


def label(text: str) -> str:
    """A class's name. 1.0 is 1, but 1.10 may be another class than 1.1."""
    return whole[1] if (whole := _WHOLE.fullmatch(text)) else text


def category(text: str) -> str:
    return text.rstrip("0").rstrip(".") if "." in text and _PLAIN_DECIMAL.fullmatch(text) else text


def readings(text: str) -> dict[str, float]:
    """The number that the text is under each decimal mark that fits it."""
    text = unicodedata.normalize("NFKC", text).replace("\u2212", "-")
    if text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1]
    text = _SPACED_THOUSANDS.sub("", _ORNAMENTS.sub(r"\1", text))
    found = {}
    for mark, thousands in ((".", ","), (",", ".")):
        if _WITH_MARK[mark].fullmatch(text):
            found[mark] = float(text.replace(thousands, "").replace(mark, "."))
    return found


def number(text: str, decimal: DecimalMark | None = None, unit: str | None = None) -> float | None:
    """A finite number, or None. What a program would write always means what it means there."""
    if unit:
        text = text.removesuffix(unit).rstrip()
    if (folded := text.lower()) in NO_QUANTITY or folded.lstrip("+-") in ("inf", "infinity"):
        return None
    if folded in ("true", "false"):
        return float(folded == "true")
    if not (found := readings(text)):
        raise ValueError(text)
    if len(set(found.values())) > 1 and "," in text:
        if decimal is None:
            raise AmbiguousError(
                f"could be {found['.']:g} or {found[',']:g}. Set data.decimal to '.' or ','"
            )
        return found[decimal]
    value = next(iter(found.values()))
    return value if math.isfinite(value) else None

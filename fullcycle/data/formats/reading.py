"""What is known while a source is read, and what is learnt on the way."""

import codecs
from dataclasses import dataclass, field
from pathlib import Path

import charset_normalizer

from fullcycle.errors import FullcycleError
from fullcycle.params.data import Data

BATCH_ROWS = 250_000
_BLOCK = 2**20
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_WINDOWS_ENCODINGS = ["cp1252", "cp1250", "cp1251", "gb18030", "cp932", "cp949", "big5"]


@dataclass
class Reading:
    settings: Data
    order: list[str]
    """Names for the columns of a file that has no header."""
    targets: list[str]
    """Those of them that a file to be scored may lack."""
    known: list[str]
    """Names that a header is expected to hold."""
    where: str = ""
    """The present file, as the user would name it."""
    separator: str | None = None
    """The present file's, if it is delimited text."""
    notes: list[str] = field(default_factory=list)

    def note(self, what: str) -> None:
        self.notes.append(f"{self.where}: {what}")

    def encoding_of(self, path: Path) -> str:
        sample = _telling_lines(path)
        for mark, encoding in _MARKS.items():
            if sample.startswith(mark):
                return encoding
        if sample.decode(errors="ignore").encode() == sample:
            return "utf-8-sig"
        if chosen := self.settings.encoding:
            try:
                return codecs.lookup(chosen).name
            except LookupError:
                raise FullcycleError(f"data.encoding: there is no encoding {chosen!r}.") from None
        fits = charset_normalizer.from_bytes(sample, cp_isolation=_WINDOWS_ENCODINGS)
        # Where several fit equally well, take the one that is most used.
        least = min((fit.chaos for fit in fits), default=0)
        best = {name for fit in fits if fit.chaos <= least for name in fit.could_be_from_charset}
        guess = next((name for name in _WINDOWS_ENCODINGS if name in best), "cp1252")
        self.note(f"it is not UTF-8, and was read as {guess}. If that is wrong, set data.encoding.")
        return guess


def _telling_lines(path: Path) -> bytes:
    """The first lines that are not plain ASCII: the others look the same in any encoding."""
    with path.open("rb") as stream:
        while block := stream.read(_BLOCK) + stream.readline(_BLOCK):
            if not block.isascii():
                return b"\n".join([line for line in block.splitlines() if not line.isascii()][:500])
    return b""

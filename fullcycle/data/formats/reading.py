"""What is known while a source is read, and what is learnt on the way."""

import codecs
from dataclasses import dataclass, field
from pathlib import Path

import chardet

from fullcycle.errors import FullcycleError
from fullcycle.params.data import Data

BATCH_ROWS = 250_000
_BLOCK = 2**20
_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-32"]
# Central European cp1250 is left to data.encoding: a few words cannot tell it from cp1252.
_WINDOWS_ENCODINGS = ["cp1252", "cp1251", "gb18030", "cp932", "cp949", "big5"]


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

    def not_a_table(self) -> FullcycleError:
        return FullcycleError(
            f"{self.where} is not a table. Give CSV, TSV, Excel, Parquet or JSON Lines."
        )

    def encoding_of(self, path: Path) -> str:
        others = [self.settings.encoding] if self.settings.encoding else _WINDOWS_ENCODINGS
        found = chardet.detect(
            _telling_lines(path), include_encodings=_UNICODE + others, no_match_encoding=others[0]
        )
        if not found["encoding"]:
            raise self.not_a_table()
        encoding = codecs.lookup(found["encoding"]).name
        if not (encoding.startswith("utf") or self.settings.encoding):
            self.note(f"it was read as {encoding}, not UTF-8. If that is wrong, set data.encoding.")
        return encoding


def _telling_lines(path: Path) -> bytes:
    """The first lines that are not plain ASCII: the others look the same in any encoding."""
    with path.open("rb") as stream:
        while block := stream.read(_BLOCK) + stream.readline(_BLOCK):
            if not block.isascii():
                return b"\n".join([line for line in block.splitlines() if not line.isascii()][:500])
    return b""

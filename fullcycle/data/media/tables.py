"""Turns a source of media files into a table, or fills in the files that a table names."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path, PurePosixPath

import polars as pl

from fullcycle import spool
from fullcycle.data import address
from fullcycle.data.formats import READERS
from fullcycle.data.media.contents import checked
from fullcycle.data.media.files import KINDS, Entry, entries, is_archive, kind_of
from fullcycle.errors import FullcycleError
from fullcycle.schema.columns import PATH
from fullcycle.workspace import Workspace

LABEL = "label"
# A table of one of these names, beside the files, describes them.
_INDEX_NAMES = ("metadata", "labels", "index", "annotations")
_SIDE = re.compile(
    r"(?i)(?<![a-z])(train(ing)?|test(ing)?|val(id(ation)?)?|dev|pred)(set)?(?![a-z])"
)
_PEEKED = 200


@dataclass
class Media:
    source: str
    home: Path
    skipped: dict[str, str] = field(default_factory=dict)
    """Each file that was left out, with the reason."""

    def __post_init__(self) -> None:
        self._files = [
            file for file in address.local_files(self.source, self.home) or [] if file.exists()
        ]
        given = self.home / Path(self.source).expanduser()
        common = Path(os.path.commonpath([f.parent for f in self._files] or [self.home]))
        self._top = given if self._files and given.is_dir() else common
        # `init` reads the data before there is a project to keep a cache in.
        self._cache = Workspace(self.home).cache if (self.home / "dvc.yaml").exists() else None

    def folders(self) -> pl.DataFrame | None:
        """A row for each file, labelled by its folder; None if the source is a table."""
        loose = [file.relative_to(self._top).as_posix() for file in self._files]
        packed = entries(list(filter(is_archive, self._files))[:1], self._top)
        names = loose + [name for name, _ in islice(packed, _PEEKED)]
        kinds = Counter(filter(None, map(kind_of, names)))
        tables = [PurePosixPath(name) for name in names if name.lower().endswith(tuple(READERS))]
        flat = not any("/" in name for name in names if kind_of(name))
        if kinds.total() <= len(tables) or any(
            flat or t.stem.lower() in _INDEX_NAMES for t in tables
        ):
            return None
        kind = kinds.most_common(1)[0][0]
        places, contents = self._read(self._of_kind(kind), kind)
        self._require_some(places)
        order = sorted(range(len(places)), key=lambda at: address.natural_order(places[at]))
        paths = [places[at] for at in order]
        labels = pl.Series(_labels(paths), dtype=pl.String)
        return pl.DataFrame({PATH: paths, kind: contents.gather(order), LABEL: labels})

    def fill_in(self, rows: pl.DataFrame, ignored: list[str]) -> pl.DataFrame:
        """If a column names media files that exist, add their contents."""
        first = rows.head(_PEEKED).select(pl.col(pl.String)).drop(ignored, strict=False)
        for peeked in first:
            if not peeked.str.contains_any(list(KINDS), ascii_case_insensitive=True).any():
                continue
            column, sample = rows[peeked.name], peeked.drop_nulls().str.strip_chars()
            kind, count = (Counter(map(kind_of, sample)).most_common(1) or [(None, 0)])[0]
            if kind and count > len(sample) / 2 and next(self._named(set(sample)), None):
                return self._with_contents(rows, column, kind)
        return rows

    def _with_contents(self, rows: pl.DataFrame, column: pl.Series, kind: str) -> pl.DataFrame:
        names = column.str.strip_chars().fill_null("").to_list()
        read, contents = self._read(self._named(set(names)), kind)
        found = {name: at for at, name in enumerate(read)}
        for row, name in enumerate(names):
            if name not in found and name not in self.skipped:
                self.skipped[name or f"row {row + 1}"] = "there is no such file"
        self._require_some(found)
        places = pl.Series([found.get(name) for name in names], dtype=pl.Int64)
        return rows.with_columns(column.alias(PATH), contents.gather(places)).drop_nulls(kind)

    def _read(self, files: Iterator[Entry], kind: str) -> tuple[list[str], pl.Series]:
        """The names and contents of those that can be decoded."""
        names = []

        def contents() -> Iterator[bytes]:
            for name, content in checked(files, kind, self._cache, self.skipped):
                names.append(name)
                yield content

        return names, spool.column(kind, contents(), self._cache)

    def _named(self, names: set[str]) -> Iterator[Entry]:
        """Look beside the table, in the project, and in archives beside the table."""
        wanted = {}
        for name in sorted(filter(kind_of, names)):
            relative = name.replace("\\", "/").removeprefix("./")
            places = (folder / relative for folder in (self._top, self.home))
            if path := next(filter(os.path.isfile, places), None):
                yield name, path.read_bytes
            else:
                wanted[relative] = name
        archives = sorted(filter(is_archive, self._top.glob("*"))) if wanted else []
        for member, read in entries(archives, self._top):
            # An archive often wraps everything in one folder.
            if name := wanted.pop(member, "") or wanted.pop(member.partition("/")[2], ""):
                yield name, read

    def _of_kind(self, kind: str) -> Iterator[Entry]:
        for name, read in entries(self._files, self._top):
            if (own := kind_of(name)) == kind:
                yield name, read
            elif own:
                self.skipped[name] = f"most files are of the kind {kind}, and it is {own}"

    def _require_some(self, found: object) -> None:
        if not found:
            name, reason = next(iter(self.skipped.items()))
            raise FullcycleError(f"No file of {self.source} can be read. {name}: {reason}.")


def _labels(paths: list[str]) -> list[str | None]:
    """The first folder in which paths differ, not counting a division into train and test."""
    folders = [path.split("/")[:-1] for path in paths]
    while True:
        level = {parts[0] for parts in folders if parts}
        # A class may be called `train` or `valid`, but then it has no folders inside it.
        wrappers = len(level) == 1 or all(map(_SIDE.search, level))
        if not (wrappers and any(parts[1:] for parts in folders)):
            return [parts[0] if parts else None for parts in folders]
        folders = [parts[1:] for parts in folders]

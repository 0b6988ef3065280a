"""The one reader: any source becomes a frame that is ready to be typed."""

import importlib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any

import polars as pl

from fullcycle.data import address, limits
from fullcycle.data.early_numbers import join_with_numbers
from fullcycle.data.fetch import files_of, media_fetched
from fullcycle.data.formats import read_file
from fullcycle.data.formats.reading import Reading
from fullcycle.data.frames import flatten, stack
from fullcycle.data.media.tables import Media
from fullcycle.data.partitions import with_partitions
from fullcycle.data.spelling import Speller
from fullcycle.errors import FullcycleError, listing
from fullcycle.params.data import Data, Kind
from fullcycle.schema.columns import Schema, name_key
from fullcycle.schema.frames import as_frame, distinct_names
from fullcycle.schema.parse import DTYPES

_DATABASE = re.compile(r"(sqlite|postgres(ql)?|mysql|mariadb|mssql|oracle|duckdb)(\+\w+)?://")


def read(
    source: str, home: Path = Path(), settings: Data | None = None, schema: Schema | None = None
) -> pl.DataFrame:
    """All of a source's rows. With a model's schema, doubts are settled as in its training."""
    return Reader(home, settings, schema).read(source)


class Reader:
    def __init__(
        self,
        home: Path,
        settings: Data | None = None,
        schema: Schema | None = None,
        expected: Sequence[str] = (),
    ) -> None:
        settings = settings or Data(source="")
        order = settings.columns or (schema.source_names if schema else [])
        named = [name for names in settings.named_columns.values() for name in names]
        targets = (schema.label_columns or schema.task.targets) if schema else settings.target
        self.reading = Reading(settings, order, targets, known=[*order, *expected, *named])
        self.spellings: dict[str, dict[str, Any]] = {}
        """For each column, the fields of Column that record how it was spelt."""
        self.skipped: dict[str, str] = {}
        """The media files that were left out, each with the reason."""
        self.linked = False
        """Whether a table named media files, which were read too."""
        self._home = home
        self._trained = {column.name: column for column in schema.columns} if schema else {}

    def read(self, source: str, kinds: Mapping[str, Kind] | None = None) -> pl.DataFrame:
        """Given the kinds that are decided, a large file's plain numbers come as numbers."""
        parts: list[tuple[str, pl.DataFrame]] = []
        for number, batches in enumerate(self._parts(source)):
            ahead = list(islice(batches, 2))
            speller, numbers = self._study([]), {}
            if kinds is not None and ahead[1:]:
                numbers = speller.plain_numbers(ahead[0], kinds)
            again = partial(self._part, source, number)
            rows = join_with_numbers(chain(ahead, batches), numbers, again)
            speller.study(rows)
            rows = _without_padding_columns(speller.respell(rows), self.reading.order)
            parts.append((self.reading.where, rows))
            self.spellings = speller.learnt | self.spellings
            self._compare(parts[0], parts[-1])
        if not parts:
            raise FullcycleError(f"{source} holds no table.")
        return stack([rows for _, rows in parts])

    def batches(self, source: str) -> Iterator[pl.DataFrame]:
        """The same rows in order, holding little of a CSV or Parquet file in memory at a time."""
        for number, batches in enumerate(self._parts(source)):
            speller, looked_ahead = self._study([]), False
            for rows, following in pairwise(chain(batches, [None])):
                assert rows is not None
                speller.study(rows)
                if following is not None and not looked_ahead and speller.is_in_doubt(rows):
                    # The file's spelling may show only in its last rows.
                    speller, looked_ahead = self._study(self._part(source, number)), True
                yield speller.respell(rows)

    def _compare(self, first: tuple[str, pl.DataFrame], other: tuple[str, pl.DataFrame]) -> None:
        if odd := sorted(set(first[1].columns) ^ set(other[1].columns)):
            difference = f"Only one of {first[0]} and {other[0]} has {listing(odd)}."
            if len(odd) >= first[1].width:
                raise FullcycleError(
                    f"{difference} They are different tables: "
                    "name one file, or a pattern such as folder/sales-*.csv."
                )
            self.reading.notes.append(difference)

    def _study(self, batches: Iterable[pl.DataFrame]) -> Speller:
        speller = Speller(self.reading, self._trained)
        for rows in batches:
            speller.study(rows)
        return speller

    def _part(self, source: str, number: int) -> Iterator[pl.DataFrame]:
        """One of the parts once more."""
        parts = self._parts(source)
        yield from next(islice(parts, number, None))

    def _parts(self, source: str) -> Iterator[Iterator[pl.DataFrame]]:
        """The batches of each file, or of the source's one result."""
        reading = self.reading
        reading.where, reading.separator = source, None
        media = Media(source, self._home, self.skipped)
        if address.is_callable(source):
            yield iter([self._named(_call(source, self._home), media)])
        elif query := self._query(source):
            # SQLAlchemy is slow to import, and most projects never need it.
            database = importlib.import_module("fullcycle.data.database")
            yield iter([self._named(database.read_query(*query, self._home), media)])
        else:
            with media_fetched(source) as near:
                yield from self._files(media if near == source else replace(media, source=near))

    def _files(self, media: Media) -> Iterator[Iterator[pl.DataFrame]]:
        if (files := media.folders()) is not None:
            yield iter([files])
            return
        reading, source = self.reading, media.source
        try:
            for path, reading.where, place in files_of(source, self._home):
                reading.separator = None
                yield (
                    self._named(with_partitions(rows, place, source, reading.known), media)
                    for rows in read_file(path, reading)
                )
        except OSError as error:
            raise FullcycleError(f"{source} could not be read: {error}") from None

    def _query(self, source: str) -> tuple[str, str] | None:
        """The database's URL and the query, which may follow the URL after a #."""
        if not address.is_url(source):
            return None
        url, _, own = source.partition("#")
        settings = self.reading.settings
        if not own and settings.query and source == settings.source:
            return url, settings.query
        if not _DATABASE.match(address.expand(url)[0]):
            return None
        if not own:
            raise FullcycleError(
                "A database needs a query. Set data.query, or add #table or #SELECT ... to the URL."
            )
        return url, own

    def _named(self, rows: pl.DataFrame, media: Media) -> pl.DataFrame:
        """Flat columns under clean names, spelt as the project spells them."""
        rows = flatten(rows)
        limits.check_columns(rows.width, self.reading.where)
        names = distinct_names(rows.columns)
        present = set(names)
        wanted = {name_key(name): name for name in self.reading.known[::-1] if name not in present}
        exact = set(self.reading.known)
        names = [name if name in exact else wanted.pop(name_key(name), name) for name in names]
        names = distinct_names(names)
        rows = rows.rename(dict(zip(rows.columns, names, strict=True)))
        self.reading.known += [name for name in names if name not in exact]
        wants_files = not self._trained or any(
            DTYPES[c.kind] == pl.Binary for c in self._trained.values()
        )
        filled = media.fill_in(rows, self.reading.settings.ignore) if wants_files else rows
        self.linked |= filled is not rows
        return filled


def _call(source: str, home: Path) -> pl.DataFrame:
    function = address.resolve_callable(source, home)
    try:
        table = function()
    except Exception as error:
        raise FullcycleError(f"{source} failed: {type(error).__name__}: {error}") from error
    try:
        if table is None or isinstance(table, tuple | str):
            raise TypeError
        return as_frame(table)
    except TypeError, ValueError, pl.exceptions.PolarsError:
        raise FullcycleError(
            f"{source} returned a {type(table).__name__}. "
            "It must return one pandas or Polars frame that holds the target too."
        ) from None


def _without_padding_columns(rows: pl.DataFrame, wanted: Sequence[str]) -> pl.DataFrame:
    """Drops the nameless empty columns that a separator at the end of each line makes."""
    nameless = [each for each in rows if re.fullmatch(r"column_\d+", each.name)]
    empty = {each.name for each in nameless if each.dtype == pl.String and (each == "").all()}
    return rows.drop(empty - set(wanted))

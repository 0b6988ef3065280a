"""What the inputs that read one file for each row share."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from fullcycle import spool
from fullcycle.errors import FullcycleError
from fullcycle.inputs.base import Input
from fullcycle.inputs.cache import by_content, stacked
from fullcycle.inputs.decoding import UnreadableError
from fullcycle.schema.columns import PATH

FITTED_FILES = 500


class FileInput(Input):
    column: str
    """It holds each file's bytes."""

    def with_files(self, rows: pl.DataFrame) -> pl.DataFrame:
        named = rows.get_column(self.column, default=rows.get_column(PATH, default=None))
        if named is None or named.dtype == pl.Binary:
            return rows
        try:
            contents = [Path(str(path)).read_bytes() for path in named]
        except OSError as error:
            raise FullcycleError(
                f"Column {named.name!r}: {error.filename}: {error.strerror}."
            ) from None
        return rows.with_columns(pl.Series(self.column, contents, pl.Binary))

    def decoded(
        self,
        rows: pl.DataFrame,
        decode: Callable[[bytes], np.ndarray],
        dtype: type,
        shape: tuple[int, ...],
    ) -> np.ndarray:
        files, recipe = rows.get_column(self.column), f"{self.model_dump_json()} {shape}"

        def each(start: int, positions: list[int]) -> Iterator[bytes]:
            for position in (start + at for at in positions):
                try:
                    yield decode(files[position] or b"").astype(dtype).tobytes()
                except UnreadableError as error:
                    where = f"Row {position + 1}, column {self.column!r}"
                    raise FullcycleError(f"{where}: {error}. Send the file's own bytes.") from None

        decoded, start = spool.array((rows.height, *shape), dtype, self._cache), 0
        for part in spool.in_parts(files):
            results = by_content(self._cache, recipe, spool.contents(part), partial(each, start))
            decoded[start : (start := start + len(part))] = stacked(results, dtype, *shape)
        return decoded


def some_files(rows: pl.DataFrame, column: str) -> list[bytes]:
    """An even sample, from which an input learns what is usual."""
    return rows.get_column(column).gather_every(1 + rows.height // FITTED_FILES).to_list()

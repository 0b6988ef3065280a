"""What the inputs that read one file for each row share."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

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
        contents = [content or b"" for content in rows.get_column(self.column)]

        def one(position: int) -> bytes:
            try:
                return decode(contents[position]).astype(dtype).tobytes()
            except UnreadableError as error:
                where = f"Row {position + 1}, column {self.column!r}"
                raise FullcycleError(f"{where}: {error}. Send the file's own bytes.") from None

        recipe = f"{self.model_dump_json()} {shape}"
        results = by_content(self._cache, recipe, contents, lambda new: [one(at) for at in new])
        return stacked(results, dtype, *shape)


def some_files(rows: pl.DataFrame, column: str) -> list[bytes]:
    """An even sample, from which an input learns what is usual."""
    return rows.get_column(column).gather_every(1 + rows.height // FITTED_FILES).to_list()

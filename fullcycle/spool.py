"""Keeps files' contents and large arrays on disk, behind ordinary columns and arrays.

Both are mapped from temporary files that have no name, so nothing is left after a kill.
"""

import mmap
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO
from weakref import WeakSet

import numpy as np
import polars as pl

FILES_AT_ONCE = 256
LARGE_BYTES = 2**27
_maps: WeakSet[mmap.mmap] = WeakSet()
_listing = threading.Lock()  # scoring's threads release pages while the next files are spooled


def column(name: str, contents: Iterable[bytes | None], folder: Path | None) -> pl.Series:
    """Filtering, sorting or joining it moves only pointers."""
    import pyarrow as pa  # which a bundle does without

    with _temporary(folder) as file:
        sizes = np.array([-1 if each is None else file.write(each) for each in contents], np.int64)
        file.write(b"\0")  # an empty file cannot be mapped
        data = pa.py_buffer(_mapped(file))
    ends = pa.py_buffer(np.append(0, sizes.clip(min=0).cumsum()))
    present = pa.array(sizes >= 0).buffers()[1]
    whole = pa.Array.from_buffers(pa.large_binary(), len(sizes), [present, ends, data])
    pieces = [pl.Series(name, part) for part in in_parts(whole)]
    return pl.concat(pieces, rechunk=True) if pieces else pl.Series(name, [], pl.Binary)


def joined(frames: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """Polars would copy the files whenever rows were picked from a column in several chunks."""
    rows = pl.concat(frames, how="diagonal")
    return rows.with_columns(each.rechunk() for each in rows if each.dtype == pl.Binary)


def array(shape: tuple[int, ...], dtype: type, folder: Path | None) -> np.ndarray:
    """An array to fill, on disk if it is large."""
    if (size := int(np.prod(shape)) * np.dtype(dtype).itemsize) < LARGE_BYTES:
        return np.empty(shape, dtype)
    with _temporary(folder) as file:
        # Written out now: a full disk would later end the process without a word.
        for start in range(0, size, 2**20):
            file.write(bytes(min(2**20, size - start)))
        return np.ndarray(shape, dtype, _mapped(file))


def in_parts[Rows: (np.ndarray, pl.Series, pl.DataFrame)](
    rows: Rows, size: int = FILES_AT_ONCE
) -> Iterator[Rows]:
    for start in range(0, len(rows), size):
        yield rows[start : start + size]
        release()


def contents(files: pl.Series) -> Iterator[bytes]:
    """Each file's bytes, of which a missing one has none."""
    return (content or b"" for part in in_parts(files) for content in part.to_list())


def release() -> None:
    """Hand back the pages that were read. The system would keep them until memory ran short."""
    with _listing:
        maps = list(_maps)
    for mapped in maps if hasattr(mmap, "MADV_DONTNEED") else ():
        mapped.madvise(mmap.MADV_DONTNEED)


def _temporary(folder: Path | None) -> IO[bytes]:
    """The project's own disk is preferred, since the system's folder may itself be in memory."""
    return TemporaryFile(dir=folder if folder and folder.is_dir() else None)


def _mapped(file: IO[bytes]) -> mmap.mmap:
    file.flush()
    with _listing:
        _maps.add(mapped := mmap.mmap(file.fileno(), 0))
    return mapped

"""Lists the files in a zip or tar archive."""

import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePath
from typing import Any

from fullcycle.data import address, limits
from fullcycle.errors import FullcycleError

Open = Callable[[], Any]
DAMAGE = (
    *(OSError, EOFError, RuntimeError),
    *(zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError),
)


@contextmanager
def unpacking(where: str) -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        raise FullcycleError(f"{where} could not be unpacked: {error}") from None


@contextmanager
def members(path: Path, where: str) -> Iterator[Iterator[tuple[str, Open]]]:
    """Each file's name and a way to open it, one by one: a compressed tar has no index."""

    def wanted(found: Iterable[tuple[str, int, Open]]) -> Iterator[tuple[str, Open]]:
        packed, unpacked = path.stat().st_size, 0
        for stored, size, open_member in found:
            limits.check_size(unpacked := unpacked + size, packed, where)
            if not address.is_stray(PurePath(name := stored.replace("\\", "/"))):
                yield name.removeprefix("./"), open_member

    with unpacking(where):
        if path.suffix.lower() == ".zip":
            with zipfile.ZipFile(path) as zipped:
                files = (each for each in zipped.infolist() if not each.is_dir())
                yield wanted((f.filename, f.file_size, partial(zipped.open, f)) for f in files)
        else:
            with tarfile.open(path) as tar:
                entries = (each for each in tar if each.isfile())
                yield wanted((f.name, f.size, partial(tar.extractfile, f)) for f in entries)

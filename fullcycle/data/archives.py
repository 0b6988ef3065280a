"""Lists the files in a zip or tar archive."""

import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path, PurePath
from typing import Any, Self

from fullcycle.data import address, limits
from fullcycle.errors import FullcycleError

Open = Callable[[], Any]
DAMAGE: tuple[type[Exception], ...] = (
    *(OSError, EOFError, RuntimeError, UnicodeDecodeError),
    *(zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError),
)
with suppress(ImportError):  # Python may be built without it
    from compression.zstd import ZstdError

    DAMAGE += (ZstdError,)


class _Header(tarfile.TarInfo):
    """tarfile takes a header that is damaged or missing for the end of the archive."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if isinstance(error, tarfile.EOFHeaderError):  # type: ignore[attr-defined]
                raise
            raise tarfile.ReadError(f"it is damaged or cut short ({error})") from None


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
            name = re.sub(r"^(\.{0,2}/)+", "", stored.replace("\\", "/"))  # as tar and unzip do
            if not (name.endswith("/") or address.is_stray(PurePath(name))):
                yield name, open_member

    with unpacking(where):
        if path.suffix.lower() == ".zip":
            with zipfile.ZipFile(path) as zipped:
                files = (each for each in zipped.infolist() if not each.is_dir())
                yield wanted((f.filename, f.file_size, partial(zipped.open, f)) for f in files)
        else:
            with tarfile.open(path, tarinfo=_Header) as tar:
                entries = (each for each in tar if each.isfile())
                yield wanted((f.name, f.size, partial(tar.extractfile, f)) for f in entries)

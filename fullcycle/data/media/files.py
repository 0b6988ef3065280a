"""Finds media files on disk and in archives."""

import os
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePath

from fullcycle.data import address, limits
from fullcycle.errors import FullcycleError

Entry = tuple[str, Callable[[], bytes]]
"""A file's name within its source, and a way to read it before the next entry is asked for."""

KINDS = {
    **dict.fromkeys((".jpg", ".jpeg", ".png", ".webp", ".gif", ".bmp", ".avif"), "image"),
    **dict.fromkeys((".tif", ".tiff", ".pgm", ".ppm", ".jfif", ".heic"), "image"),
    **dict.fromkeys((".wav", ".flac", ".ogg", ".opus", ".mp3", ".aif", ".aiff", ".m4a"), "audio"),
}
_ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")


def kind_of(name: str) -> str | None:
    return KINDS.get(name[name.rfind(".") :].lower())


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith(_ARCHIVES)


def entries(files: list[Path], top: Path) -> Iterator[Entry]:
    """The files, named from `top`, with each archive's members in its place."""
    for file in files:
        if is_archive(file):
            yield from (each for each in _members(file) if not address.is_stray(PurePath(each[0])))
        else:
            yield PurePath(os.path.relpath(file, top)).as_posix(), file.read_bytes


def _members(path: Path) -> Iterator[Entry]:
    packed, unpacked = path.stat().st_size, 0
    try:
        for name, size, read in _zipped(path) if zipfile.is_zipfile(path) else _tarred(path):
            limits.check_size(unpacked := unpacked + size, packed, path.name)
            yield name.replace("\\", "/").removeprefix("./"), read
    except (tarfile.TarError, zipfile.BadZipFile, EOFError, zlib.error) as error:
        raise FullcycleError(f"{path.name} could not be unpacked: {error}") from None


def _zipped(path: Path) -> Iterator[tuple[str, int, Callable[[], bytes]]]:
    def read(member: zipfile.ZipInfo) -> bytes:
        try:
            return archive.read(member)
        except (zipfile.BadZipFile, zlib.error, RuntimeError):
            return b""  # it is then listed as unreadable

    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            if not member.is_dir():
                yield member.filename, member.file_size, partial(read, member)


def _tarred(path: Path) -> Iterator[tuple[str, int, Callable[[], bytes]]]:
    with tarfile.open(path) as archive:
        for member in archive:
            if member.isfile() and (stream := archive.extractfile(member)):
                yield member.name, member.size, stream.read

"""Finds media files on disk and in archives."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePath

from fullcycle.data import archives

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
            with archives.members(file, file.name) as members:
                yield from ((name, partial(_read, open_member)) for name, open_member in members)
        else:
            yield PurePath(os.path.relpath(file, top)).as_posix(), file.read_bytes


def _read(open_member: archives.Open) -> bytes:
    try:
        with open_member() as stream:
            return stream.read()
    except archives.DAMAGE:
        return b""  # it is then listed as unreadable

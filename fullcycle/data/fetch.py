"""Brings a source's files to the local disk, unpacked."""

import bz2
import gzip
import lzma
import posixpath
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import IO, Any
from urllib.parse import quote, urlsplit

import fsspec
import pyarrow as pa

from fullcycle.data import address, archives, limits
from fullcycle.data.formats import READERS
from fullcycle.data.media.files import is_archive, kind_of
from fullcycle.errors import FullcycleError, suggestion

Placed = tuple[Path, str, PurePath]
"""A local file, what to call it in messages, and where in the source it lies."""

_DECOMPRESSORS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".tgz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda path: pa.input_stream(str(path), compression="zstd"),
}
_ARCHIVES = (".zip", ".tar")
_MOST_LAYERS = 4  # an archive can hold itself
_BLOCK = 2**20
_WEB = ("http://", "https://")


def files_of(source: str, home: Path) -> Iterator[Placed]:
    """Each table file in turn. A temporary one lasts until the next is asked for."""
    files = address.local_files(source, home)
    if files is None:
        yield from _downloaded(source)
        return
    if not files:
        path = home / Path(source).expanduser()
        beside = [file.name for file in path.parent.glob("*")] if not path.exists() else []
        hint = suggestion(path.name, beside) if beside else ""
        raise FullcycleError(f"There is no file at {path}. {hint}".strip())
    for file in _tables_among(files):
        place = file.relative_to(home) if file.is_relative_to(home) else file
        yield from _unpacked(file, file.name, place)


@contextmanager
def media_fetched(source: str) -> Iterator[str]:
    """A source that Media can read. A store that holds images or sound is copied whole."""
    if not address.is_url(source) or address.expand(source)[0].startswith(_WEB):
        yield source
        return
    url, secrets = address.expand(source)
    with TemporaryDirectory() as copy:
        with hiding_secrets(source, secrets):
            system, paths = _stored(url)
            if wanted := any(map(kind_of, paths)) or (len(paths) == 1 and is_archive(Path(url))):
                top = posixpath.commonpath([posixpath.dirname(path) for path in paths])
                system.get(paths, [str(Path(copy, PurePath(p).relative_to(top))) for p in paths])
        yield copy if wanted else source


@contextmanager
def hiding_secrets(source: str, secrets: dict[str, str], done: str = "read") -> Iterator[None]:
    """Report any failure of a driver without the values that came from the environment."""
    try:
        yield
    except FullcycleError:
        raise
    except Exception as error:
        cause = f"{type(error).__name__}: {error}".splitlines()[0]
        if isinstance(error, ImportError) and "s3" in cause:
            cause = "Install 'fullcycle[s3]'."
        for name, value in secrets.items():
            parts = urlsplit(value) if "://" in value else None
            pieces = [
                value,
                quote(value, safe=""),
                *([parts.password, parts.query] if parts else []),
            ]
            for piece in filter(None, pieces):
                cause = cause.replace(piece, f"${name}")
        raise FullcycleError(f"{source} could not be {done}. {cause}") from None


def _tables_among(files: Iterable[Any]) -> list[Any]:
    """Where some files are plainly tables, the rest are notes and licences."""
    files = sorted(files, key=address.natural_order)
    plain = (*READERS, *_DECOMPRESSORS, *_ARCHIVES)
    return [file for file in files if str(file).lower().endswith(plain)] or files


def _stored(url: str) -> tuple[Any, list[str]]:
    system, path = fsspec.url_to_fs(url)
    if url.startswith(_WEB):
        return system, [url]
    system.invalidate_cache()
    top = path.partition("*")[0].rpartition("/")[0] if "*" in path else path
    found = system.glob(path, detail=True) if "*" in path else system.find(path, detail=True)
    files = (name for name in found if found[name]["type"] == "file" and name[-1] != "/")
    # `..` is stray too, so no key leads out of the folder that it is copied to.
    return system, [name for name in files if not address.is_stray(PurePath(name[len(top) :]))]


def _downloaded(source: str) -> Iterator[Placed]:
    url, secrets = address.expand(source)
    with hiding_secrets(source, secrets), TemporaryDirectory() as folder:
        system, paths = _stored(url)
        if not paths:
            raise FullcycleError(f"There is no file at {source}.")
        for each in _tables_among(paths):
            name = Path(urlsplit(each).path if url.startswith(_WEB) else each).name or "download"
            where = source if len(paths) == 1 else name
            with system.open(each, block_size=0 if each == url else None) as stream:
                copy = _copy(stream, Path(folder, name), None, where)
            yield from _unpacked(copy, where, PurePath(each))
            copy.unlink()


def _unpacked(
    file: Path, where: str, place: PurePath, outer: tuple[int, ...] = ()
) -> Iterator[Placed]:
    """`outer` has the size of each layer around the file. The outermost sets the limit."""
    suffix = file.suffix.lower()
    if suffix not in (*_DECOMPRESSORS, *_ARCHIVES) or len(outer) == _MOST_LAYERS:
        yield file, where, place
        return
    sizes = (*outer, file.stat().st_size)
    with archives.unpacking(where), TemporaryDirectory() as folder:
        if suffix in _DECOMPRESSORS:
            inner = Path(folder, file.stem + ".tar" * (suffix == ".tgz"))
            with _DECOMPRESSORS[suffix](file) as stream:
                _copy(stream, inner, sizes[0], where)
            yield from _unpacked(inner, where, place, sizes)
            return
        with archives.members(file, where) as members:
            for name in _tables_among(openers := dict(members)):
                with openers[name]() as stream:
                    copy = _copy(stream, Path(folder, Path(name).name), sizes[0], where)
                yield from _unpacked(copy, f"{name} in {where}", place / name, sizes)
                copy.unlink()


def _copy(stream: IO[bytes], path: Path, packed_size: int | None, where: str) -> Path:
    with path.open("wb") as copy:
        while block := stream.read(_BLOCK):
            copy.write(block)
            limits.check_size(copy.tell(), packed_size, where)
    return path

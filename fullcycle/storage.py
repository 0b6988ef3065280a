"""Files that are written whole or not at all, and JSON documents that carry a format version."""

import hashlib
import os
import platform
import re
import secrets
import shutil
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError

from fullcycle.errors import FullcycleError

FORMAT = 1


class Record(BaseModel):
    """Typed data that is stored as JSON."""

    # Building validators on first use keeps imports quick.
    model_config = ConfigDict(defer_build=True)


class Document(Record):
    """A record that is a file of its own."""

    format: int = FORMAT

    def write(self, path: Path) -> None:
        write_text(path, self.model_dump_json(indent=1) + "\n")

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            stored = path.read_bytes()
            if (found := Document.model_validate_json(stored).format) > FORMAT:
                raise FullcycleError(
                    f"{path} has format {found}, and this Fullcycle reads up to {FORMAT}. "
                    "Upgrade Fullcycle."
                )
            return cls.model_validate_json(stored)
        except FileNotFoundError:
            raise FullcycleError(f"{path} is missing. {_remedy(path)}") from None
        except ValidationError as error:
            cause = error.errors()[0]["msg"]
            raise FullcycleError(f"{path} is damaged ({cause}). {_remedy(path)}") from None


@contextmanager
def damage_named(path: Path) -> Iterator[None]:
    """Wrap the reading of a stored file, on which each library fails in its own way."""
    try:
        yield
    except Exception as error:
        cause = str(error).partition("\n")[0]
        raise FullcycleError(f"{path} is damaged ({cause}). {_remedy(path)}") from None


def _remedy(path: Path) -> str:
    if kept := re.match(r".*/registry/(v\d+(?=/)|history\.json$)", path.absolute().as_posix()):
        return (
            f"Restore it from a backup. Without one, move {kept[0]} away and run `dvc repro`, "
            "which puts the present model to the gate afresh."
        )
    return "Restore it, or run `dvc repro` to make it."


@contextmanager
def scratch_beside(path: Path) -> Iterator[Path]:
    """A free, hidden name. What has it is removed at the end, or after a kill by the next user."""
    path.parent.mkdir(parents=True, exist_ok=True)
    machine = f".tmp{zlib.crc32(platform.node().encode()):08x}-"
    for left in path.parent.glob(f"{machine}[0-9]*-*"):
        if _has_ended(int(left.name.split("-")[1])):
            _remove(left)
    scratch = path.with_name(f"{machine}{os.getpid()}-{secrets.token_hex(4)}.{path.name[-50:]}")
    try:
        yield scratch
    finally:
        _remove(scratch)


def _has_ended(process: int) -> bool:
    import psutil  # seldom needed

    return not psutil.pid_exists(process)


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path for a file or new folder, which becomes `path` if all goes well."""
    with scratch_beside(path) as scratch:
        try:
            yield scratch
            for file in files_under(scratch):
                with file.open("r+b") as written:
                    os.fsync(written.fileno())
        except OSError as error:
            if error.errno and not error.filename:  # as when the disk is full
                error.filename = str(path)
            raise
        scratch.replace(path)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def make_private_folder(folder: Path) -> Path:
    """Make a folder that git ignores, without touching the user's own .gitignore."""
    if not (ignore := folder / ".gitignore").exists():
        write_text(ignore, "*\n")
    return folder


def files_under(path: Path) -> list[Path]:
    """The file itself, or a folder's files in a fixed order; nothing if it does not exist."""
    if path.is_dir():
        return sorted(file for file in path.rglob("*") if file.is_file())
    return [path] if path.exists() else []


def digest(*paths: Path) -> str:
    """A hash of the contents of files or folders."""
    total = hashlib.sha256()
    for path in paths:
        for file in files_under(path):
            with file.open("rb") as stream:
                total.update(os.fsencode(file.relative_to(path)))
                total.update(hashlib.file_digest(stream, "sha256").digest())
    return total.hexdigest()


@contextmanager
def locked(path: Path, busy: str | None = None, waiting: str | None = None) -> Iterator[None]:
    """Hold a lock that dies with its process. If it is taken, refuse with `busy` or else wait."""
    from filelock import FileLock, Timeout  # it brings asyncio, which few commands need

    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        if busy:
            raise FullcycleError(busy) from None
        if waiting:
            print(waiting, file=sys.stderr, flush=True)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()

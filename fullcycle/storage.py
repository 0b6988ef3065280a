"""Files that are written whole or not at all, and JSON documents that carry a format version."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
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
            raise FullcycleError(f"{path} is missing. Run `dvc repro` to make it.") from None
        except ValidationError as error:
            raise FullcycleError(
                f"{path} is damaged ({error.errors()[0]['msg']}). "
                "Restore it, or run `dvc repro` to make it again."
            ) from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path for a file or new folder, which becomes `path` if all goes well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{secrets.token_hex(4)}.{path.name}")
    try:
        yield scratch
        for file in files_under(scratch):
            with file.open("r+b") as written:
                os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.unlink(missing_ok=True)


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
def locked(path: Path, busy: str | None = None) -> Iterator[None]:
    """Hold a lock that dies with its process. With `busy`, refuse with it instead of waiting."""
    from filelock import FileLock, Timeout  # it brings asyncio, which most stages do not need

    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(path, blocking=busy is None):
            yield
    except Timeout:
        raise FullcycleError(busy) from None

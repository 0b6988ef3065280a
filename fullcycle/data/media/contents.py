"""Checks that files can be decoded, and keeps large pictures from filling the snapshot."""

import io
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from fullcycle.data.media.files import Entry
from fullcycle.inputs.cache import by_content
from fullcycle.inputs.decoding import UnreadableError, read_image, read_sound

# A larger picture is stored as the loader sees it: reduced, and then without loss.
LARGE_BYTES = 200_000
_GOOD, _BAD = b"+", b"-"
_AT_ONCE = 64


def checked(
    files: Iterable[Entry], kind: str, cache: Path | None, skipped: dict[str, str]
) -> Iterator[tuple[str, bytes]]:
    """The name and content of each readable file. The others go to `skipped`, with the reason."""
    loaded = ((name, read()) for name, read in files)
    while group := _next_group(loaded):
        for (name, content), result in zip(group, _results(group, kind, cache), strict=True):
            if result.startswith(_GOOD):
                yield name, result[1:] or content
            else:
                skipped[name] = result[1:].decode()


def _next_group(loaded: Iterator[tuple[str, bytes]]) -> list[tuple[str, bytes]]:
    """Thousands of small files, or a few large ones."""
    group: list[tuple[str, bytes]] = []
    size = 0
    while size < 2**24 and (more := list(islice(loaded, _AT_ONCE))):
        group += more
        size += sum(len(content) for _, content in more)
    return group


def _results(group: list[tuple[str, bytes]], kind: str, cache: Path | None) -> list[bytes]:
    def check(content: bytes) -> bytes:
        try:
            return _GOOD + _REPLACEMENTS[kind](content)
        except UnreadableError as error:
            return _BAD + str(error).encode()

    contents = [content for _, content in group]
    return by_content(
        cache, f"check {kind}", contents, lambda new: [check(contents[at]) for at in new]
    )


def _picture(content: bytes) -> bytes:
    picture = read_image(content)
    if len(content) <= LARGE_BYTES:
        return b""
    picture.info.clear()
    picture.save(stream := io.BytesIO(), "PNG", compress_level=1)
    return stream.getvalue()


def _sound(content: bytes) -> bytes:
    read_sound(content)
    return b""


_REPLACEMENTS = {"image": _picture, "audio": _sound}

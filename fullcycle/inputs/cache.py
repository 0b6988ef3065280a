"""Keeps what is costly to compute from a file or text, by its content."""

import hashlib
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

BATCH = 512


def by_content(
    folder: Path | None,
    recipe: str,
    contents: Sequence[bytes],
    compute: Callable[[list[int]], Sequence[bytes]],
) -> list[bytes]:
    """A result for each content. `compute` gets the positions that `recipe` has not met before."""
    if folder is None:
        return list(compute(list(range(len(contents)))))
    folder.mkdir(parents=True, exist_ok=True)
    keys = [hashlib.sha256(content).digest() for content in contents]
    path = folder / f"{hashlib.sha256(recipe.encode()).hexdigest()[:16]}.sqlite"
    with closing(sqlite3.connect(path, timeout=600)) as store:
        store.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
            "CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, value BLOB);"
        )
        found: dict[bytes, bytes] = {}
        for key in keys:
            found.update(store.execute("SELECT key, value FROM results WHERE key = ?", [key]))
        new = list({key: at for at, key in enumerate(keys) if key not in found}.values())
        # Like with like, so that a batch of texts needs little padding.
        new.sort(key=lambda at: len(contents[at]))
        for start in range(0, len(new), BATCH):
            part = new[start : start + BATCH]
            made = dict(zip((keys[at] for at in part), compute(part), strict=True))
            with store:
                store.executemany("INSERT OR IGNORE INTO results VALUES (?, ?)", made.items())
            found |= made
    return [found[key] for key in keys]


def stacked(results: list[bytes], dtype: type, *shape: int) -> np.ndarray:
    """Results that each hold one array, as one array."""
    return np.frombuffer(bytearray().join(results), dtype).reshape(len(results), *shape)

"""Keeps what is costly to compute from a file or text, by its content."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path

import numpy as np

BATCH = 512


def by_content(
    folder: Path | None,
    recipe: str,
    contents: Iterable[bytes],
    compute: Callable[[list[int]], Iterable[bytes]],
) -> list[bytes]:
    """A result for each content. `compute` gets the positions that `recipe` has not met before."""
    if folder is None:
        return list(compute([at for at, _ in enumerate(contents)]))
    marks = [(hashlib.sha256(content).digest(), len(content)) for content in contents]
    keys = [key for key, _ in marks]
    with closing(Store(folder, recipe)) as store:
        found = store.get(keys)
        new = list({key: at for at, key in enumerate(keys) if key not in found}.values())
        # Like with like, so that a batch of texts needs little padding.
        new.sort(key=lambda at: marks[at][1])
        results = zip((keys[at] for at in new), compute(new) if new else (), strict=True)
        while made := dict(islice(results, BATCH)):
            store.put(made)
            found |= made
    return [found[key] for key in keys]


class Store:
    """One that is damaged, or whose disk is full, costs time and stops nothing."""

    def __init__(self, folder: Path, recipe: str) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._path = folder / f"{hashlib.sha256(recipe.encode()).hexdigest()[:16]}.sqlite"
        self._connection = sqlite3.connect(self._path, timeout=600)
        self._is_damaged = False
        with self._tolerating():
            self._connection.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                "CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, value BLOB);"
            )

    def get(self, keys: Iterable[bytes]) -> dict[bytes, bytes]:
        found: dict[bytes, bytes] = {}
        with self._tolerating():
            for key in keys:
                found.update(self._connection.execute("SELECT * FROM results WHERE key = ?", [key]))
        return found

    def put(self, made: dict[bytes, bytes]) -> None:
        with self._tolerating(), self._connection:
            self._connection.executemany("REPLACE INTO results VALUES (?, ?)", made.items())

    def close(self) -> None:
        self._connection.close()
        for file in self._path.parent.glob(f"{self._path.name}*") if self._is_damaged else ():
            file.unlink(missing_ok=True)

    @contextmanager
    def _tolerating(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            self._is_damaged |= not isinstance(error, sqlite3.OperationalError)


def stacked(results: list[bytes], dtype: type, *shape: int) -> np.ndarray:
    """Results that each hold one array, as one array."""
    return np.frombuffer(bytearray().join(results), dtype).reshape(len(results), *shape)

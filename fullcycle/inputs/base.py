"""What every input does: fit, encode, and summarise."""

from abc import abstractmethod
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, ClassVar, Self

import polars as pl
from pydantic import PrivateAttr

from fullcycle.params.train import Effort, Train
from fullcycle.schema.columns import Column
from fullcycle.storage import Record


class Views(dict[str, Any]):
    """Encodings of the same rows by name, each made when a model first asks for it."""

    def __init__(self, **makers: Callable[[], Any]) -> None:
        self.makers = makers

    def __missing__(self, name: str) -> Any:
        self[name] = self.makers[name]()
        return self[name]


class Input(Record):
    """Its methods take rows that `conform` has typed."""

    name: str
    _assets: dict[str, bytes] = PrivateAttr(default_factory=dict)
    _cache: Path | None = PrivateAttr(default=None)

    chunk_rows: ClassVar[int]
    """How many rows to encode at a time when scoring."""

    @classmethod
    @abstractmethod
    def fit(cls, rows: pl.DataFrame, features: list[Column], settings: Train) -> Self: ...

    @abstractmethod
    def encode(self, rows: pl.DataFrame) -> Views: ...

    @abstractmethod
    def summarise(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Readable number and text columns, for finding drift and weak slices."""

    @abstractmethod
    def default_families(self, effort: Effort, rows: int) -> list[str]: ...

    def warnings(self, rows: pl.DataFrame, views: Views) -> list[list[str]]:
        """For each row, the ways in which it is unlike anything seen in training."""
        return [[] for _ in range(rows.height)]

    def keeping(self, views: Collection[str]) -> Self:
        """A copy without the heavy parts that these views do not need."""
        return self

    @property
    def assets(self) -> dict[str, bytes]:
        """Files, by name, that are stored beside the input's JSON."""
        return self._assets

    def cache_in(self, folder: Path | None) -> None:
        """Keep costly encodings in `folder`, by content."""
        self._cache = folder

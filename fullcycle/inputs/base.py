"""What every input does: fit, encode, and summarise."""

from abc import abstractmethod
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import polars as pl
from pydantic import PrivateAttr

from fullcycle.params.train import Effort
from fullcycle.storage import Record


class Views(dict[str, Any]):
    """Encodings of the same rows by name, each made when a model first asks for it."""

    def __init__(self, **makers: Callable[[], Any]) -> None:
        self.makers = makers

    def __missing__(self, name: str) -> Any:
        self[name] = self.makers[name]()
        return self[name]


class Encoding(Record):
    """Turns rows that `conform` has typed into views."""

    name: str
    _assets: dict[str, bytes] = PrivateAttr(default_factory=dict)
    _cache: Path | None = PrivateAttr(default=None)

    @abstractmethod
    def encode(self, rows: pl.DataFrame) -> Views: ...

    @property
    def assets(self) -> dict[str, bytes]:
        """Files, by name, that are stored beside the JSON."""
        return self._assets

    def attach(self, assets: dict[str, bytes]) -> None:
        self._assets.update(assets)

    def cache_in(self, folder: Path | None) -> None:
        """Keep costly encodings in `folder`, by content."""
        self._cache = folder

    def __getstate__(self) -> dict[Any, Any]:
        """A worker gets neither our cache's folder nor what was derived from the fields."""
        state = super().__getstate__()
        return state | {
            "__dict__": {name: getattr(self, name) for name in type(self).model_fields},
            "__pydantic_private__": state["__pydantic_private__"] | {"_cache": None},
        }


class Input(Encoding):
    """Each kind also has a class method `fit(rows, features, settings)`."""

    @abstractmethod
    def summarise(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Readable number and text columns, for finding drift and weak slices."""

    @abstractmethod
    def default_families(self, effort: Effort, rows: int) -> list[str]: ...

    @property
    def batch_rows(self) -> int:
        """How many rows to encode at a time when scoring."""
        return 256

    @property
    def plain(self) -> Input:
        """The input without a pretrained encoder."""
        return self

    def with_files(self, rows: pl.DataFrame) -> pl.DataFrame:
        """The rows with the files that they name opened. Never call it on a request's rows."""
        return rows

    def warnings(self, rows: pl.DataFrame, views: Views) -> list[list[str]]:
        """For each row, the ways in which it is unlike anything seen in training."""
        return [[] for _ in range(rows.height)]

    def keeping(self, views: Collection[str]) -> Input:
        """The input without the heavy parts that these views do not need."""
        return self

"""An input with one more view: what a network that was trained elsewhere makes of each row."""

import hashlib
from collections.abc import Collection, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from fullcycle import spool
from fullcycle.cluster import spread
from fullcycle.inputs import AnyEncoding, AnyInput
from fullcycle.inputs.base import Encoding, Input, Views
from fullcycle.inputs.cache import by_content, stacked
from fullcycle.inputs.runtime import Runner
from fullcycle.params.train import Effort

# Marks the views and files of the source, which may have the same names as the base's.
SOURCE = "source_"
ENCODER_BATCH = 32


class Transfer(Input):
    """Its view `embedding` has unit length. `name` is the base's, so `origin` tells it apart."""

    origin: str
    base: AnyInput
    source: AnyEncoding
    """How the encoders expect their rows."""
    columns: list[str]
    encoders: list[str]
    """ONNX files, whose last outputs are joined."""

    @classmethod
    def of(
        cls, base: Input, origin: str, source: Encoding, columns: list[str], graphs: list[bytes]
    ) -> Self:
        files = {f"encoder-{number}.onnx": graph for number, graph in enumerate(graphs, start=1)}
        self = cls(
            name=base.name,
            origin=origin,
            base=base,
            source=source,
            columns=columns,
            encoders=list(files),
        )
        self.attach(base.assets | files | {SOURCE + name: v for name, v in source.assets.items()})
        return self

    @property
    def plain(self) -> Input:
        return self.base

    @property
    def batch_rows(self) -> int:
        return self.base.batch_rows

    def encode(self, rows: pl.DataFrame) -> Views:
        views = self.base.encode(rows)
        views.makers["embedding"] = partial(self._embedding, rows)
        views.makers[f"{SOURCE}pixels"] = lambda: self.source.encode(rows)["pixels"]
        return views

    def summarise(self, rows: pl.DataFrame) -> pl.DataFrame:
        return self.base.summarise(rows)

    def default_families(self, effort: Effort, rows: int) -> list[str]:
        return self.base.default_families(effort, rows)

    def with_files(self, rows: pl.DataFrame) -> pl.DataFrame:
        return self.base.with_files(rows)

    def warnings(self, rows: pl.DataFrame, views: Views) -> list[list[str]]:
        return self.base.warnings(rows, views)

    def keeping(self, views: Collection[str]) -> Input:
        if "embedding" in views:
            return self
        if f"{SOURCE}pixels" in views:
            return self.of(self.base, self.origin, self.source, self.columns, graphs=[])
        return self.base

    def attach(self, assets: dict[str, bytes]) -> None:
        super().attach(assets)
        own = {name for name in assets if name in self.encoders or name.startswith(SOURCE)}
        self.base.attach({name: assets[name] for name in assets.keys() - own})
        self.source.attach({n.removeprefix(SOURCE): assets[n] for n in own if n.startswith(SOURCE)})

    def cache_in(self, folder: Path | None) -> None:
        super().cache_in(folder)
        self.base.cache_in(folder)

    def _embedding(self, rows: pl.DataFrame) -> np.ndarray:
        rows = rows[self.columns]
        cells = (row for part in spool.in_parts(rows) for row in part.rows())
        contents = (
            b"\0".join(c if isinstance(c, bytes) else repr(c).encode() for c in row)
            for row in cells
        )

        def embed(positions: list[int]) -> Iterator[bytes]:
            for _, vectors in spread(self._embed, spool.in_parts(rows[positions], ENCODER_BATCH)):
                yield from map(np.ndarray.tobytes, vectors)

        recipe = self._identity if self._cache else ""
        return stacked(by_content(self._cache, recipe, contents, embed), np.float32, -1)

    def _embed(self, rows: pl.DataFrame) -> np.ndarray:
        views = self.source.encode(rows)
        joined = np.hstack([runner.outputs(views)[-1] for runner in self._runners])
        return joined / np.maximum(np.linalg.norm(joined, axis=1, keepdims=True), np.float32(1e-12))

    @cached_property
    def _runners(self) -> list[Runner]:
        return [Runner(self.assets[name]) for name in self.encoders]

    @cached_property
    def _identity(self) -> str:
        hashes = [hashlib.sha256(self.assets[name]).hexdigest() for name in self.encoders]
        return f"{self.source.model_dump_json()} {hashes}"

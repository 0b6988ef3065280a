"""What a transform is given."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from fullcycle import spool
from fullcycle.params.augment import Augment
from fullcycle.schema.columns import Schema
from fullcycle.workspace import Workspace


@dataclass(frozen=True)
class Context:
    schema: Schema
    settings: Augment
    home: Path
    rng: np.random.Generator
    real: pl.DataFrame
    """The real rows that the transform may learn from."""

    def columns(self, *kinds: str) -> list[str]:
        return [column.name for column in self.schema.features if column.kind in kinds]

    def with_changed_files(
        self, rows: pl.DataFrame, kind: str, change: Callable[[bytes], bytes]
    ) -> pl.DataFrame:
        (name,) = self.columns(kind)
        made = map(change, spool.contents(rows[name]))
        return rows.with_columns(spool.column(name, made, Workspace(self.home).cache))

    def within(self, reach: float) -> float:
        """A random amount either way, scaled by the user's strength."""
        return self.rng.uniform(-reach, reach) * self.settings.strength


Transform = Callable[[pl.DataFrame, Context], pl.DataFrame]
"""From copies of real rows to changed ones."""

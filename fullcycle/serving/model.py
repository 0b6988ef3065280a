"""One version of the model, as the server and batch scoring use it."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import numpy as np
import polars as pl

from fullcycle.bundle import Bundle
from fullcycle.errors import require_known
from fullcycle.params.serve import Serve
from fullcycle.release.registry import Registry
from fullcycle.schema.columns import Column, Schema
from fullcycle.schema.frames import find_column
from fullcycle.schema.parse import DTYPES, parse
from fullcycle.schema.settled import is_settled, remember

_FEW = 64


@dataclass(frozen=True)
class Outcome:
    rows: pl.DataFrame
    """What the log keeps: the typed features, then the optional columns."""
    scores: np.ndarray
    warnings: list[list[str]]


class Model:
    def __init__(self, version: int, bundle: Bundle, settings: Serve) -> None:
        self.version, self.bundle, self.schema = version, bundle, bundle.schema
        self.features = self.schema.features
        self.feature_names = {column.name for column in self.features}
        self.files = [column.name for column in self.features if DTYPES[column.kind] == pl.Binary]
        self.optional = optional_columns(self.schema, settings)
        """Columns that the model does without, and that are logged when they are sent."""
        known = [column.name for column in [*self.schema.columns, *self.optional]]
        for name in settings.never_log:  # a misspelt one would be logged
            require_known(name, known, "column", "serve.never_log")
        self._settings = settings
        self._decoded = lru_cache(1024)(self._decode)

    @classmethod
    def load(cls, registry: Registry, version: int, settings: Serve) -> Self:
        return cls(version, Bundle.load(registry.bundle(version)), settings)

    def __reduce__(self) -> tuple[type, tuple[int, Bundle, Serve]]:
        return Model, (self.version, self.bundle, self._settings)

    def score(self, given: pl.DataFrame) -> Outcome:
        scored = self.bundle.score_with_warnings(given)
        if is_settled(given, self.schema, self.optional):
            extras = [given.get_column(column.name) for column in self.optional]
        else:
            extras = [self._typed(given, column, scored.warnings) for column in self.optional]
        return Outcome(scored.rows.hstack(extras), scored.scores, scored.warnings)

    def predictions(self, scores: np.ndarray) -> list[Any]:
        """The column `prediction` of the bundle's answers. A few come quicker from memory."""
        decisions = self.bundle.task.decide(scores)
        if len(decisions) > _FEW:
            return self.bundle.task.decode(decisions).to_list()
        return [self._decoded(row.tobytes(), row.dtype) for row in decisions]

    def _decode(self, decision: bytes, dtype: np.dtype) -> Any:
        return self.bundle.task.decode(np.frombuffer(decision, dtype)[None]).item()

    def _typed(self, given: pl.DataFrame, column: Column, warnings: list[list[str]]) -> pl.Series:
        """An optional value that cannot be read is no reason to refuse a prediction."""
        if (values := find_column(given, column.name)) is None:
            return pl.Series(column.name, [], DTYPES[column.kind]).clear(given.height)
        parsed = parse(values.alias(column.name), column, self.schema.missing)
        remember(values, parsed.values, column, self.schema)
        if parsed.unreadable:
            for row, problem in enumerate(parsed.problems(values)):
                if problem:
                    warnings[row].append(f"{column.name}: {problem}, and is logged as missing")
        return parsed.values


def logged_as(schema: Schema, settings: Serve, name: str) -> Column:
    """How a column is typed in the log."""
    unknown = Column(name=name, kind="category", left_out="not in the training data")
    column = next((each for each in schema.columns if each.name == name), unknown)
    if column.left_out and name in (settings.key, schema.group, *settings.also_log):
        # As a number, a long identifier would lose its last digits.
        is_number = DTYPES[column.kind] == pl.Float64
        return column.model_copy(update={"kind": "category"}) if is_number else column
    return column


def optional_columns(schema: Schema, settings: Serve) -> list[Column]:
    time = [column.name for column in schema.columns if column.name == schema.time]
    wanted = [*schema.sensitive, *time, schema.group, settings.key, *settings.also_log]
    columns = [logged_as(schema, settings, name) for name in dict.fromkeys(wanted) if name]
    return [column for column in columns if column.left_out]

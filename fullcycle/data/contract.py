"""The data contract: a Great Expectations suite that also remembers what was first inferred."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl
from pydantic import Field, ValidationError

from fullcycle.errors import FullcycleError
from fullcycle.params.data import Data, Kind
from fullcycle.schema.columns import EMPTY, IDENTIFIER, IGNORED, Column, Schema
from fullcycle.storage import FORMAT, Record, write_text
from fullcycle.tasks import Binary

Expectation = dict[str, Any]

REQUIRED_COLUMNS = "expect_table_columns_to_match_set"
# Each expectation takes time, and nobody edits a rule for every step of a long signal.
_MOST_COLUMNS_WITH_RULES = 60
_MOST_LISTED_CATEGORIES = 50
_SPANS_OF_ROOM = 3


class Decisions(Record):
    """What later collections keep to, so that new rows cannot change what a column is."""

    format: int = FORMAT
    kinds: dict[str, Kind] = {}
    identifiers: list[str] = []
    identity: list[str] = []
    target: list[str] = []
    task: str | None = None
    pair: list[str] = []
    """A binary task's classes, the positive one last."""
    missing: list[str] = []

    @classmethod
    def of(cls, schema: Schema, settings: Data, identifiers: list[str]) -> Self:
        not_inferred = {*settings.types, *schema.task.targets}
        return cls(
            kinds={
                column.name: column.kind
                for column in schema.columns
                if column.name not in not_inferred and column.left_out != EMPTY
            },
            identifiers=identifiers,
            identity=schema.identity,
            target=settings.target,
            task=schema.task.name,
            pair=schema.task.classes if isinstance(schema.task, Binary) else [],
            missing=settings.missing,
        )

    def standing(self, settings: Data) -> Self:
        """The decisions that a change of settings has not put in doubt."""
        void: dict[str, Any] = {}
        if settings.target != self.target or settings.missing != self.missing:
            void |= {"task": None, "pair": []}
        if settings.missing != self.missing:
            # A newly named mark may be all that kept a column from being numbers.
            void["kinds"] = {name: kind for name, kind in self.kinds.items() if kind != "category"}
        return self.model_copy(update=void)


class Contract(Record):
    expectations: list[Expectation] = []
    decisions: Decisions = Field(default_factory=Decisions)

    @classmethod
    def read(cls, path: Path) -> Self:
        """The stored contract, or an empty one if there is none yet."""
        if not path.exists():
            return cls()
        try:
            suite = json.loads(path.read_bytes())
            decisions = (suite.get("meta") or {}).get("fullcycle", {})
            contract = cls.model_validate(
                {"expectations": suite["expectations"], "decisions": decisions}
            )
        except ValidationError as error:
            first = error.errors()[0]
            cause = f"{'.'.join(map(str, first['loc'][1:]))}: {first['msg']}"
        except (ValueError, KeyError, AttributeError) as error:
            cause = str(error)
        else:
            if contract.decisions.format > FORMAT:
                raise FullcycleError(f"{path.name} has a newer format. Upgrade Fullcycle.")
            return contract
        raise FullcycleError(
            f"{path.name} is not a valid suite ({cause}). Mend it, or delete it to draft a new one."
        )

    def write(self, path: Path) -> None:
        """One expectation to a line, which is easy to edit and to compare."""
        lines = ",\n".join(
            f"  {json.dumps(each, ensure_ascii=False)}" for each in self.expectations
        )
        meta = json.dumps({"fullcycle": self.decisions.model_dump()}, indent=1, ensure_ascii=False)
        meta = meta.replace("\n", "\n ")
        parts = ['"name": "contract"', f'"expectations": [\n{lines}\n ]', f'"meta": {meta}']
        write_text(path, "{\n " + ",\n ".join(parts) + "\n}\n")

    def in_force(self, schema: Schema) -> list[Expectation]:
        """All but the drafted expectations whose column is now unused or of another kind."""
        kinds = {column.name: column.kind for column in schema.columns if _is_used(column)}
        return [
            each
            for each in self.expectations
            if (drafted_for := (each.get("meta") or {}).get("kind")) is None
            or drafted_for == kinds.get(each.get("kwargs", {}).get("column"))
        ]

    @property
    def required_columns(self) -> list[str]:
        rules = [each for each in self.expectations if each.get("type") == REQUIRED_COLUMNS]
        return [name for rule in rules for name in rule.get("kwargs", {}).get("column_set", [])]


def draft(rows: pl.DataFrame, schema: Schema, decisions: Decisions) -> Contract:
    """Rules that ordinary new data passes, and a broken export does not."""
    required = [column.name for column in schema.features]
    expectations = [
        {"type": REQUIRED_COLUMNS, "kwargs": {"column_set": required, "exact_match": False}}
    ]
    targets = [column for column in schema.columns if column.name in schema.task.targets]
    for column in [*targets, *schema.features[:_MOST_COLUMNS_WITH_RULES]]:
        for name, arguments, severity in _rules(rows[column.name], column):
            expectations.append(
                {
                    "type": f"expect_column_values_to_{name}",
                    "kwargs": {"column": column.name, **arguments},
                    "severity": severity,
                    "meta": {"kind": column.kind},
                }
            )
    return Contract(expectations=expectations, decisions=decisions)


def _is_used(column: Column) -> bool:
    return column.left_out not in (IGNORED, IDENTIFIER)


def _rules(values: pl.Series, column: Column) -> Iterator[tuple[str, dict[str, Any], str]]:
    present = values.drop_nulls()
    if column.left_out is None and len(present) >= len(values) / 2:
        yield "not_be_null", {"mostly": round(len(present) / len(values) / 2, 2)}, "critical"
    if column.kind == "number" and not present.is_sorted():
        numbers = present.to_numpy()
        low, high = float(numbers.min()), float(numbers.max())
        # The further the extremes lie from the bulk, the further new ones will.
        bulk = float(np.ptp(np.quantile(numbers[:: len(numbers) // 10_000 + 1], [0.05, 0.95])))
        room = (high - low) * _SPANS_OF_ROOM * (1 if high - low < 3 * bulk else 10)
        digits = 1 - int(np.floor(np.log10(room)))
        bounds = {"min_value": round(low - room, digits), "max_value": round(high + room, digits)}
        yield "be_between", bounds, "critical"
    if column.kind == "category" and column.left_out is None:
        known = present.unique()
        if len(known) <= _MOST_LISTED_CATEGORIES:
            yield "be_in_set", {"value_set": sorted(known), "mostly": 0.9}, "warning"

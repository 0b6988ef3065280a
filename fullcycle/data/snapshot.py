"""Gives every column its kind, and notes beside each row what is wrong with it."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from fullcycle.data import roles
from fullcycle.data.target import Target
from fullcycle.data.types import infer_kind, read_column
from fullcycle.errors import FullcycleError, listing
from fullcycle.params.data import Data, Kind
from fullcycle.schema.columns import GIVEN_TEST, IGNORED, PROBLEM, ROW, Column
from fullcycle.schema.parse import as_text

# Nothing in an ignored column is worth stopping for, so any reading will do.
_ANY_SPELLING = {"decimal": ".", "date_order": "day_first"}


def type_rows(
    given: pl.DataFrame,
    target: Target,
    settings: Data,
    decided: Mapping[str, Kind],
    spellings: Mapping[str, Mapping[str, Any]],
) -> tuple[list[Column], pl.DataFrame]:
    """The columns, and the rows that have a label, even one that cannot be read."""
    chosen = {"decimal": settings.decimal, "date_order": settings.date_order}
    read = {}
    for values in given.drop(GIVEN_TEST):
        name = values.name
        if name == target.column.name:
            read[name] = target.column, target.labels, target.problems  # keeps its place
            continue
        role = roles.declared_role(name, settings)
        kind = settings.types.get(name) or decided.get(name) or infer_kind(values, settings.missing)
        if name == settings.time:
            kind = _time_kind(values, kind)
        spelling = (_ANY_SPELLING if role == IGNORED else chosen) | dict(spellings.get(name, {}))
        column, parsed = read_column(values, kind, settings.missing, spelling)
        column.left_out = role
        counts = parsed.unreadable and role != IGNORED
        read[name] = column, parsed.values, parsed.problems(values) if counts else None
    read[target.column.name] = target.column, target.labels, target.problems

    rows = pl.DataFrame([*(values for _, values, _ in read.values()), given[GIVEN_TEST]])
    reasons = [pl.lit(f"{name}: " + bad) for name, (*_, bad) in read.items() if bad is not None]
    if time := settings.time:
        reasons.append(pl.when(pl.col(time).is_null()).then(pl.lit(f"{time}: it is missing")))
    rows = rows.with_row_index(ROW).cast({ROW: pl.UInt64})
    rows = rows.with_columns(pl.coalesce(*reasons, pl.lit(None, pl.String)).alias(PROBLEM))
    labelled = target.labels.is_not_null()
    if target.problems is not None:
        labelled |= target.problems.is_not_null()
    return [column for column, *_ in read.values()], rows.filter(labelled)


def _time_kind(values: pl.Series, kind: Kind) -> Kind:
    if kind in ("number", "date"):
        return kind
    if as_text(values).cast(pl.Float64, strict=False).null_count() > len(values) / 2:
        raise FullcycleError(
            f"data.time: {values.name!r} holds values such as {listing(values.head(2))}, which "
            "are neither dates nor numbers. If the rows are in time order, write row_order."
        )
    return "number"

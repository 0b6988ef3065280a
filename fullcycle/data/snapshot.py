"""Gives every column its kind, and notes beside each row what is wrong with it."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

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


class _Typed(NamedTuple):
    column: Column
    values: pl.Series
    problems: pl.Series | None


def type_rows(
    given: pl.DataFrame,
    target: Target,
    settings: Data,
    decided: Mapping[str, Kind],
    spellings: Mapping[str, Mapping[str, Any]],
) -> tuple[list[Column], pl.DataFrame]:
    """The columns, and the rows that have a label, even one that cannot be read."""

    def read(name: str) -> _Typed:
        if name == target.column.name:
            return _Typed(target.column, target.labels, target.problems)
        return _read(given[name], settings, decided.get(name), spellings.get(name, {}))

    names = dict.fromkeys([*given.drop(GIVEN_TEST).columns, target.column.name])
    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        typed = list(pool.map(read, names))

    rows = pl.DataFrame([*(each.values for each in typed), given[GIVEN_TEST]])
    faulty = [(each.column.name, each.problems) for each in typed if each.problems is not None]
    reasons = [pl.lit(f"{name}: " + problems) for name, problems in faulty]
    if time := settings.time:
        reasons.append(pl.when(pl.col(time).is_null()).then(pl.lit(f"{time}: it is missing")))
    rows = rows.with_row_index(ROW).cast({ROW: pl.UInt64})
    rows = rows.with_columns(pl.coalesce(*reasons, pl.lit(None, pl.String)).alias(PROBLEM))
    labelled = target.labels.is_not_null()
    if target.problems is not None:
        labelled |= target.problems.is_not_null()
    return [each.column for each in typed], rows.filter(labelled)


def _read(
    given: pl.Series, settings: Data, decided: Kind | None, learnt: Mapping[str, Any]
) -> _Typed:
    role = roles.declared_role(given.name, settings)
    kind = settings.types.get(given.name) or decided or infer_kind(given, settings.missing)
    if given.name == settings.time:
        kind = _time_kind(given, kind)
    chosen = {"decimal": settings.decimal, "date_order": settings.date_order}
    spelling = {**(_ANY_SPELLING if role == IGNORED else chosen), **learnt}
    column, parsed = read_column(given, kind, settings.missing, spelling)
    column.left_out = role
    matters = parsed.unreadable and role != IGNORED
    return _Typed(column, parsed.values, parsed.problems(given) if matters else None)


def _time_kind(values: pl.Series, kind: Kind) -> Kind:
    if kind in ("number", "date"):
        return kind
    if as_text(values).cast(pl.Float64, strict=False).null_count() > len(values) / 2:
        raise FullcycleError(
            f"data.time: {values.name!r} holds values such as {listing(values.head(2))}, which "
            "are neither dates nor numbers. If the rows are in time order, write row_order."
        )
    return "number"

"""Compares any two tables."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from fullcycle.errors import FullcycleError, listing, require_known
from fullcycle.monitoring.drift.reference import Reference
from fullcycle.monitoring.drift.roles import is_prose
from fullcycle.reports.drift import ColumnDrift, Drift, ranked
from fullcycle.schema.frames import as_polars


def check_drift(
    reference: Any,
    current: Any,
    *,
    ignore: Sequence[str] = (),
    importance: Mapping[str, float] | None = None,
    min_shift: float = 0.1,
    false_alarms: float = 0.05,
) -> Drift:
    """Which columns of `current` differ from `reference`, both surely and by enough to matter.

    `min_shift` is the share of rows that must have moved. `false_alarms` bounds the chance that
    any column is flagged when both tables are independent rows from one source.
    """
    if not (0 <= min_shift <= 1 and 0 < false_alarms < 1):
        raise FullcycleError("min_shift and false_alarms are shares: give values between 0 and 1.")
    before, after = _columns(reference, "reference"), _columns(current, "current")
    names = list(before | after)
    for name in [ignore] if isinstance(ignore, str) else ignore:
        require_known(name, names, "column", "ignore")
        names.remove(name)
    weights = importance or {}
    shared = sorted(
        (n for n in names if n in before and n in after), key=lambda n: -weights.get(n, 0)
    )
    if not shared:
        raise FullcycleError(
            f"The tables share no column: the reference has {listing(before)}, and the current "
            f"table has {listing(after)}. Give them the same names."
        )
    prose = {name for name in shared if is_prose(before[name])}
    for side in (before, after):
        side |= {name: side[name].cast(pl.String).str.len_chars() for name in prose}

    learnt = Reference.fit({name: before[name] for name in shared})
    tally = learnt.tally({name: after[name] for name in shared})
    counts = {name: np.array(each) for name, each in tally.counts.items()}
    found = [
        learnt.explain(name, shift, counts[name], shift.is_real(false_alarms, min_shift))
        for name, shift in learnt.shifts(counts, {}, false_alarms, min_shift).items()
    ]
    for each in found:
        each.importance = weights.get(each.column)
        if each.column in prose:
            each.change = each.change.replace("it is", "its length is", 1)
    found += [ColumnDrift(column=name, status=kind) for name, kind in learnt.unwatched.items()]
    found += [ColumnDrift(column=name, status="absent") for name in names if name not in shared]
    return Drift(
        reference_rows=len(before[shared[0]]),
        current_rows=tally.rows,
        false_alarms=false_alarms,
        min_shift=min_shift,
        columns=ranked(found),
    )


def _columns(frame: Any, which: str) -> dict[str, pl.Series]:
    names = list(map(str, getattr(frame, "columns", [])))
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise FullcycleError(
            f"The {which} table has two columns named {repeated[0]!r}. Rename one."
        )
    table = as_polars(frame)
    if table.is_empty():
        raise FullcycleError(f"The {which} table has no rows, so there is nothing to compare.")
    return {column.name: _comparable(column) for column in table}


def _comparable(column: pl.Series) -> pl.Series:
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary):
        texts = [None if value is None else repr(value) for value in column.to_list()]
        return pl.Series(column.name, texts, pl.String)
    return column.to_physical() if column.dtype in (pl.Duration, pl.Time) else column

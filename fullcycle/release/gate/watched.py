"""The rows of each sensitive group, and of each slice that the user watches."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from fullcycle.analysis.fairness.groups import Partition
from fullcycle.errors import FullcycleError, listing, suggestion
from fullcycle.reports.deploy import Check
from fullcycle.schema.columns import ADDED
from fullcycle.schema.grouping import Grouping


def watched_columns(rows: pl.DataFrame, watch: Sequence[str]) -> list[Grouping]:
    return [Grouping.fit(rows[name]) for name in watch if name in rows.columns]


def slices_of(rows: pl.DataFrame, groupings: Sequence[Grouping]) -> dict[str, np.ndarray]:
    """The positions of each group's rows, by its description."""
    slices = {}
    for grouping in groupings:
        partition = Partition.of(grouping, rows)
        members = np.split(np.argsort(partition.codes, kind="stable"), partition.totals().cumsum())
        for name, positions in zip(partition.names, members, strict=False):
            slices[f"{grouping.column} is {name}"] = positions
    return slices


def watched_conditions(rows: pl.DataFrame, watch: Sequence[str]) -> dict[str, np.ndarray]:
    return {each: _meeting(rows, each) for each in watch if each not in rows.columns}


def watches_nothing(rows: pl.DataFrame, watch: Sequence[str]) -> Check | None:
    """A condition that no row meets is most likely misspelt, and protects nobody."""
    unmet = [each for each, met in watched_conditions(rows, watch).items() if not len(met)]
    if not unmet:
        return None
    return Check(
        name="groups",
        outcome="inconclusive",
        reason=f"No row of the data meets {listing(unmet)}, so that slice cannot be watched.",
        next_step="Correct it in deploy.watch, or remove it. Text must match exactly.",
    )


def _meeting(rows: pl.DataFrame, condition: str) -> np.ndarray:
    try:
        return rows.select(pl.arg_where(pl.sql_expr(condition))).to_series().to_numpy()
    except pl.exceptions.PolarsError as error:
        columns = [name for name in rows.columns if name not in ADDED]
        raise FullcycleError(
            f"deploy.watch: {condition!r} is neither a column nor a condition such as "
            f"\"plan = 'basic' and age < 25\" ({str(error).splitlines()[0].split(';')[0]}). "
            + suggestion(condition, columns)
        ) from None

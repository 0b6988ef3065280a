"""The rows of each sensitive group, and of each slice that the user watches."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from fullcycle.analysis.fairness.groups import Partition
from fullcycle.errors import FullcycleError, suggestion
from fullcycle.schema.columns import ADDED
from fullcycle.schema.grouping import Grouping


def watched_slices(
    rows: pl.DataFrame, sensitive: Sequence[Grouping], watch: Sequence[str]
) -> dict[str, np.ndarray]:
    """The positions of each slice's rows, by its description."""
    columns = [Grouping.fit(rows[name]) for name in watch if name in rows.columns]
    slices = {}
    for grouping in [*sensitive, *columns]:
        partition = Partition.of(grouping, rows)
        members = np.split(np.argsort(partition.codes, kind="stable"), partition.totals().cumsum())
        for name, positions in zip(partition.names, members, strict=False):
            slices[f"{grouping.column} is {name}"] = positions
    return slices | {each: _meeting(rows, each) for each in watch if each not in rows.columns}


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

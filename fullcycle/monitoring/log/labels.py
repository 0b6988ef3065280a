"""Joins late labels to the predictions that they are about."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import batched
from typing import Any

import numpy as np
import polars as pl

from fullcycle.monitoring.log import LABEL, POSITION, PredictionLog
from fullcycle.monitoring.log.chunks import holding
from fullcycle.monitoring.log.database import Database
from fullcycle.monitoring.log.writing import When, seconds

# The server's writes wait while one transaction of labels lasts.
_LABELS_AT_ONCE = 10_000
_STORE = """INSERT INTO labels VALUES (?, ?, ?, ?, ?, 0) ON CONFLICT (position) DO UPDATE
    SET sequence = excluded.sequence, label = excluded.label, at = excluded.at, corrected = 1"""


@dataclass(frozen=True)
class Receipt:
    accepted: int
    unknown: list[str]
    """The ids or keys that match no prediction in the log."""


def add_labels(
    log: PredictionLog, ids: pl.Series, labels: pl.Series, *, by_key: bool = False, at: When = None
) -> Receipt:
    """Store labels that `conform_labels` has typed. The last one sent for a prediction counts.

    With `by_key`, `ids` are the user's own keys, and a label goes to every prediction with its key.
    """
    given = pl.DataFrame({"id": ids.cast(pl.String), "label": labels.cast(pl.String)})
    unknown: list[str] = []
    for part in given.with_columns(at=seconds(at)).iter_slices(_LABELS_AT_ONCE):
        matched = _locate(log.database, (_by_key if by_key else _by_id)(log.database, part))
        with log.database.transaction():
            _store(log.database, matched, last=log.database.advance("labels", 0))
        unknown += part.join(matched, "id", "anti", maintain_order="left")["id"].to_list()
    return Receipt(given.height - len(unknown), unknown)


def labels_between(log: PredictionLog, first: int, last: int) -> pl.DataFrame:
    """The labels of the predictions from one position to another."""
    query = "SELECT position, label FROM labels WHERE position BETWEEN ? AND ?"
    found = log.database.query(query, first, last)
    return pl.DataFrame(found, schema={POSITION: int, LABEL: str}, orient="row")


def _by_id(database: Database, given: pl.DataFrame) -> pl.DataFrame:
    parts = pl.col("id").str.extract_groups(r"^\s*(?<token>\w+)-(?<position>[0-9]{1,18})\s*$")
    split = given.with_columns(parts.struct.unnest())
    return split.cast({"position": pl.Int64}).drop_nulls("position")


def _by_key(database: Database, given: pl.DataFrame) -> pl.DataFrame:
    keys = given["id"].drop_nulls().unique().to_list()
    found = list(_among(database, "SELECT key, position FROM keys WHERE key", keys))
    pairs = pl.DataFrame(found, schema={"id": str, "position": int}, orient="row")
    return given.join(pairs, "id", maintain_order="left").with_columns(
        token=pl.lit(None, pl.String)
    )


def _locate(database: Database, wanted: pl.DataFrame) -> pl.DataFrame:
    """The rows of `wanted` that are in the log, with the version that answered each."""
    positions = np.sort(wanted["position"].to_numpy())
    found = list(holding(database, positions, "start, size, token, version"))[::-1]
    types = {"start": int, "size": int, "stored": str, "version": int}
    chunks = pl.DataFrame(found, schema=types, orient="row")
    ordered = wanted.sort("position", maintain_order=True)
    return ordered.join_asof(chunks, left_on="position", right_on="start").filter(
        pl.col("position") < pl.col("start") + pl.col("size"),
        pl.col("token").is_null() | (pl.col("token") == pl.col("stored")),
    )


def _store(database: Database, matched: pl.DataFrame, last: int) -> None:
    latest = matched.unique("position", keep="last", maintain_order=True)
    query = "SELECT position, label FROM labels WHERE position"
    known = dict(_among(database, query, latest["position"].to_list()))
    offered = latest.select("position", "version", "label", "at").iter_rows()
    new = [row for row in offered if known.get(row[0]) != row[2]]
    database.advance("labels", len(new))
    database.for_each(_STORE, [(row[0], at, *row[1:]) for at, row in enumerate(new, last + 1)])


def _among(database: Database, query: str, values: Sequence[object]) -> Iterator[Any]:
    for some in batched(values, 500, strict=False):
        yield from database.query(f"{query} IN ({', '.join('?' * len(some))})", *some)

"""Says which rows are the same row, which are copies, and which must stay together."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from fullcycle.data.hashing import hash_cells, hash_rows, mix
from fullcycle.schema.columns import GIVEN_TEST, IDENTIFIER, Schema

# If two unrelated rows agree in every column this often, equal rows are no sign of copying.
_COINCIDENCE = 1e-3
_CROWD_ROWS, _CROWD_SHARE = 30, 0.02
_LARGEST_MERGER = 0.1
_MOST_LINKS = 30


def keys_and_twins(rows: pl.DataFrame, schema: Schema) -> tuple[np.ndarray, np.ndarray]:
    """Two hashes for each row: one of its identity, and one that only its copies share.

    Where equal rows are to be expected, each counts as an observation of its own.
    """
    contents = hash_rows(rows.select(schema.contents), rows.height)
    added = [rows[name] for name in schema.identity if name not in schema.contents]
    removed = [rows[name] for name in schema.contents if name not in schema.identity]
    keys = contents + hash_rows(added, rows.height) - hash_rows(removed, rows.height)
    common = _are_common(contents, rows, schema.contents, schema)
    shared = _are_common(keys, rows, schema.identity, schema) if added or removed else common
    if shared.any():
        keys = np.where(shared, mix(keys + _tiebreak(keys, rows, schema)), keys)
    return keys, np.where(common, keys, contents)


def units(rows: pl.DataFrame, schema: Schema, twins: np.ndarray) -> np.ndarray:
    """A hash shared by a group, and by other groups that hold copies of its rows."""
    if schema.group is None:
        return twins
    groups = rows[schema.group]
    own = np.where(groups.is_null().to_numpy(), twins, hash_cells(groups))
    links = pl.DataFrame({"unit": own, "twin": twins})
    for _ in range(_MOST_LINKS):
        joined = links.with_columns(least=pl.col("unit").min().over("twin")).select(
            "twin", unit=pl.col("least").min().over("unit")
        )
        if joined["unit"].equals(links["unit"]):
            merged = links["unit"].to_numpy()
            # Stock phrases can chain most groups into one, which would leave nothing to split.
            allowed = max(_LARGEST_MERGER * rows.height, 2 * _copies(own).max())
            enough = len(np.unique(merged)) >= min(10, len(np.unique(own)))
            return merged if enough and _copies(merged).max() <= allowed else own
        links = joined
    return own


def _copies(hashes: np.ndarray) -> np.ndarray:
    return pl.DataFrame({"hash": hashes}).select(pl.len().over("hash")).to_series().to_numpy()


def _are_common(
    hashes: np.ndarray, rows: pl.DataFrame, names: Sequence[str], schema: Schema
) -> np.ndarray:
    kinds = {column.name: column.kind for column in schema.columns}
    chance = float(all(kinds[name] in ("number", "category", "date") for name in names))
    for name in names:
        if chance < _COINCIDENCE:
            break
        counts = rows[name].unique_counts().to_numpy().astype(np.float64)
        chance *= counts @ (counts - 1) / max(rows.height * (rows.height - 1), 1)
    if chance >= _COINCIDENCE:
        return np.ones(rows.height, dtype=bool)
    ordered, reach = np.sort(hashes), int(max(_CROWD_ROWS, _CROWD_SHARE * rows.height)) - 1
    crowds = ordered[reach:][ordered[reach:] == ordered[:-reach]]
    return np.isin(hashes, np.unique(crowds))


def _tiebreak(keys: np.ndarray, rows: pl.DataFrame, schema: Schema) -> np.ndarray:
    """What tells equal rows apart: an identifier, or else the label and a running count."""
    if identifiers := [column.name for column in schema.columns if column.left_out == IDENTIFIER]:
        return hash_rows(rows.select(identifiers), rows.height)
    marks = hash_rows(rows.select(schema.task.targets), rows.height)
    marks += rows[GIVEN_TEST].to_numpy().astype(np.uint64)
    count = pl.int_range(pl.len(), dtype=pl.UInt64).over("alike")
    return mix(marks) + pl.DataFrame({"alike": keys + marks}).select(count).to_series().to_numpy()

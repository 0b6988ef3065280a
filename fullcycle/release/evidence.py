"""What is kept beside a version's bundle, for the gate, the monitor and the model card."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from fullcycle.analysis.held_out import HeldOut
from fullcycle.data.artifacts import read_learnt, read_rows
from fullcycle.data.hashing import hash_rows
from fullcycle.schema.columns import KEY, ROW, UNIT, Schema
from fullcycle.storage import FORMAT, damage_named, write_text
from fullcycle.workspace import FOOTPRINT, Workspace

REFERENCE = "reference.parquet"
"""A sample of the rows that were held out in training."""
REFERENCE_SCORES = "reference_scores.npy"
"""Their scores, from models that had not seen them."""
USUAL_SCORES = "usual_scores.npy"
"""The version's own scores on test rows."""
REPORTS = "reports"
"""The reports on which the gate last judged the version."""
VERDICT = "gate.json"
CARD = "model_card.md"

REFERENCE_ROWS, REFERENCE_BYTES = 20_000, 64 * 2**20
# However large the files are, the monitor needs a few to compare with.
LEAST_REFERENCE_ROWS = 50
_KEPT_REPORTS = ("collect", "validate", "split", "train", "evaluate", "analyze", "audit")


@dataclass(frozen=True)
class Footprint:
    """Hashes of the rows that a version was made from."""

    learnt: np.ndarray
    """For each row, whether it was a train or dev row."""
    keys: np.ndarray
    units: np.ndarray
    features: np.ndarray
    """Of its features' values, which still identify a row if keys come to be made differently."""
    latest: np.ndarray
    """The time of the newest row that it learnt from. Empty if rows have no time."""

    @classmethod
    def of(cls, learnt: pl.DataFrame, test: pl.DataFrame, schema: Schema) -> Self:
        rows = pl.concat([learnt, test])
        return cls(
            learnt=np.arange(rows.height) < learnt.height,
            keys=rows[KEY].to_numpy(),
            units=rows[UNIT].to_numpy(),
            features=hash_rows([rows[column.name] for column in schema.features], rows.height),
            latest=latest_time(learnt, schema),
        )

    def write(self, path: Path) -> None:
        np.savez(path, format=FORMAT, **vars(self))

    @classmethod
    def read(cls, path: Path) -> Self:
        with damage_named(path), np.load(path) as arrays:
            return cls(**{name: arrays[name] for name in arrays if name != "format"})


def latest_time(rows: pl.DataFrame, schema: Schema) -> np.ndarray:
    # A position in the source is no time: it restarts when old rows are dropped.
    if schema.time in (None, ROW):
        return np.empty(0)
    times = rows.get_column(schema.time or ROW).to_physical().cast(pl.Float64, strict=False)
    return times.drop_nulls().top_k(1).to_numpy()


def attach_evidence(workspace: Workspace, schema: Schema, folder: Path) -> None:
    learnt = read_learnt(workspace)
    Footprint.of(learnt, read_rows(workspace.split("test")), schema).write(folder / FOOTPRINT)
    positions = HeldOut.read(workspace.held_out).positions
    fitting = REFERENCE_BYTES * learnt.height // int(learnt.estimated_size())
    count = min(max(fitting, LEAST_REFERENCE_ROWS), REFERENCE_ROWS)
    sample = np.sort(np.random.default_rng(0).permutation(len(positions))[:count])
    np.save(folder / REFERENCE_SCORES, np.load(workspace.served_scores)[sample])
    own = np.load(workspace.test_scores)
    np.save(folder / USUAL_SCORES, own[:: 1 + len(own) // REFERENCE_ROWS])
    learnt[positions[sample]].write_parquet(folder / REFERENCE)
    keep_reports(workspace, folder)


def keep_reports(workspace: Workspace, folder: Path) -> None:
    for name in (f"{stage}.json" for stage in _KEPT_REPORTS):
        write_text(folder / REPORTS / name, (workspace.reports / name).read_text(encoding="utf-8"))

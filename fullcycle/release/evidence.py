"""What is kept beside a version's bundle, for the gate and the monitor to use later."""

import shutil
from pathlib import Path

import numpy as np
import polars as pl

from fullcycle.analysis.held_out import HeldOut
from fullcycle.schema.columns import KEY
from fullcycle.workspace import Workspace

SEEN = "seen.npy"
"""The key of every row that the version learnt from."""
REFERENCE = "reference.parquet"
"""A sample of those rows that were held out in training."""
REFERENCE_SCORES = "reference_scores.npy"
"""Their scores, from models that had not seen them."""
REFERENCE_ROWS = 20_000


def attach_evidence(workspace: Workspace, folder: Path) -> None:
    rows = pl.read_parquet([workspace.split("train"), workspace.split("dev")])
    held = HeldOut.read(workspace.held_out)
    sample = np.sort(np.random.default_rng(0).permutation(len(held.positions))[:REFERENCE_ROWS])
    np.save(folder / SEEN, np.unique(rows[KEY].to_numpy()))
    np.save(folder / REFERENCE_SCORES, held.scores[sample])
    rows[held.positions[sample]].write_parquet(folder / REFERENCE)
    (folder / "reports").mkdir()
    for stage in ("collect", "validate", "split", "train", "evaluate", "analyze", "audit"):
        shutil.copyfile(workspace.reports / f"{stage}.json", folder / "reports" / f"{stage}.json")

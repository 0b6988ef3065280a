"""What the model made of each held-out row, for people to read: in sheets, or in the dashboard."""

from pathlib import Path

import numpy as np
import polars as pl

from fullcycle.analysis.yardstick import Yardstick
from fullcycle.data import sheets
from fullcycle.errors import FullcycleError
from fullcycle.schema.columns import ROW, Schema
from fullcycle.storage import FORMAT
from fullcycle.workspace import Workspace

PREDICTION, ERROR, LOSS = "__prediction", "__error", "__loss"
WRONG_LABEL = "__wrong_label"
"""The chance that the row's label is wrong."""
SLICES = "__slices"
"""The positions, in the report, of the slices that the row is in."""
JUDGED = (PREDICTION, ERROR, LOSS, WRONG_LABEL, SLICES)


def judged_rows(
    numbers: pl.Series,
    judge: Yardstick,
    scores: np.ndarray,
    chances: np.ndarray,
    slices: list[np.ndarray],
) -> pl.DataFrame:
    """The worst first. It holds none of the rows' own values."""
    task = judge.task
    marks = [pl.when(pl.Series(inside)).then(at) for at, inside in enumerate(slices)]
    columns = {
        ROW: numbers,
        PREDICTION: task.decode(task.decide(scores)),
        ERROR: task.errors(judge.truth, scores),
        LOSS: task.loss(judge.truth, scores),
        WRONG_LABEL: chances,
    }
    listed = pl.concat_list(marks or [pl.lit(None, pl.Int32)]).list.drop_nulls().alias(SLICES)
    judged = pl.DataFrame(columns).with_columns(listed)
    return judged.sort(LOSS, descending=True, maintain_order=True)


def write_judged(judged: pl.DataFrame, path: Path) -> None:
    judged.write_parquet(path, metadata={"format": str(FORMAT)})


def read_judged(workspace: Workspace) -> pl.DataFrame:
    path = workspace.judged_rows
    if not path.exists():
        raise FullcycleError(f"{path} is missing. Run `dvc repro analyze` to make it.")
    if int(pl.read_parquet_metadata(path)["format"]) > FORMAT:
        raise FullcycleError(f"{path} was written by a newer Fullcycle. Upgrade Fullcycle.")
    return pl.read_parquet(path, glob=False)


def with_values(judged: pl.DataFrame, workspace: Workspace) -> pl.DataFrame:
    """Some judged rows, in their order, beside the values and labels that they have."""
    rows = pl.scan_parquet(workspace.learnt, glob=False)
    wanted = rows.filter(pl.col(ROW).is_in(judged[ROW].implode())).collect()
    return judged.join(wanted, ROW, maintain_order="left")


def sheet(
    judged: pl.DataFrame, workspace: Workspace, **own: pl.Series | str | None
) -> pl.DataFrame:
    """Lines for some judged rows. `own` gives further columns, each a series or one value."""
    columns = {
        name: given
        if isinstance(given, pl.Series)
        else pl.Series([given] * judged.height, dtype=pl.String)
        for name, given in {sheets.PREDICTION: judged[PREDICTION], **own}.items()
    }
    rows = with_values(judged, workspace).drop(JUDGED)
    if rows.height != judged.height:
        raise FullcycleError("The rows have changed since the diagnosis. Run `dvc repro` first.")
    return sheets.sheet_of(rows, Schema.read(workspace.schema), **columns)

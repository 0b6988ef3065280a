"""Labelled traffic as training data. It reaches `collect` only through this snapshot."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

from fullcycle.data.artifacts import write_rows
from fullcycle.data.classes import memberships
from fullcycle.errors import FullcycleError
from fullcycle.reports.collect import CollectReport
from fullcycle.schema.columns import GIVEN_TEST, PROBLEM, ROW, Schema
from fullcycle.storage import Document
from fullcycle.tasks import Binary
from fullcycle.tasks.classes import Classifier
from fullcycle.workspace import Workspace

ANSWERED = "__answered"
"""When the prediction was made. It stands in for a time that the request did not have."""
_POSITION = "__position"
_ROWS, _TERMS = "labelled.parquet", "snapshot.json"


class Snapshot(Document):
    """How the rows beside it are to be used."""

    held_out: int = 0
    """In time order, this many of the newest rows are the test rows."""
    recent_rows: int | None = None
    source_rows: int | None = None
    """Use only the source's earliest rows, as a replay does before it plays the rest."""

    def save(self, folder: Path, rows: pl.DataFrame) -> None:
        """`rows` are typed and oldest first. ROW is each one's position in the log."""
        folder.mkdir(exist_ok=True)
        write_rows(rows, folder / _ROWS)
        self.write(folder / _TERMS)


def keep_rows(folder: Path, wanted: Callable[[np.ndarray], np.ndarray]) -> int:
    """Keep the snapshot's rows whose positions in the log are wanted. Returns how many went."""
    if not (folder / _TERMS).exists():
        return 0
    terms, rows = Snapshot.read(folder / _TERMS), pl.read_parquet(folder / _ROWS, glob=False)
    if rows.is_empty() or (kept := wanted(rows[ROW].to_numpy())).all():
        return 0
    terms.held_out = int(kept[::-1][: terms.held_out].sum())
    terms.save(folder, rows.filter(kept))
    return int((~kept).sum())


def add_traffic(
    rows: pl.DataFrame, schema: Schema, folder: Path
) -> tuple[pl.DataFrame, Schema, list[str]]:
    """The source's rows, then those of the snapshot if there is one, and what to tell the user."""
    if not (folder / _TERMS).exists():
        if (pointer := folder.with_suffix(".dvc")).exists():
            raise FullcycleError(
                f"{folder.name}/ is missing, with the labelled traffic that {pointer.name} stands "
                f"for. Run `dvc pull`, or delete {pointer.name} to train on the source alone."
            )
        return rows, schema, []
    terms, notes = Snapshot.read(folder / _TERMS), []
    both = in_time_order(rows.filter(~pl.col(GIVEN_TEST)), schema)[: terms.source_rows]
    traffic = pl.read_parquet(folder / _ROWS, glob=False)
    if schema.task.targets[0] in traffic.columns:
        traffic = traffic.with_columns(pl.col(ROW).alias(_POSITION), pl.col(ROW) + rows[ROW].max())
        both = pl.concat([both, _like(both, traffic, schema, terms.held_out)])
        notes.append(f"{traffic.height:,} rows are labelled traffic, from {folder.name}/.")
    elif traffic.height:
        notes.append(f"{folder.name}/ was labelled for another target, and is not used.")
    kept = both.tail(terms.recent_rows or both.height)
    if older := both.height - kept.height:
        notes.append(f"retrain.recent_rows left out the oldest {older:,} rows.")
    return *_with_new_classes(pl.concat([kept, rows.filter(GIVEN_TEST)]), schema), notes


def is_traffic(workspace: Workspace, rows: pl.DataFrame) -> np.ndarray:
    """Which of the project's rows came from the snapshot."""
    last = CollectReport.load(workspace).last_source_row
    return rows[ROW].to_numpy() > (np.inf if last is None else last)


def has_groups(workspace: Workspace, rows: pl.DataFrame, sensitive: list[str]) -> np.ndarray:
    """The rows to audit. Traffic that never carries a sensitive column is no group of people."""
    traffic = is_traffic(workspace, rows)
    is_unsent = any(rows[name].filter(traffic).is_null().all() for name in sensitive)
    return ~traffic if is_unsent and not traffic.all() else np.ones_like(traffic)


def in_time_order(rows: pl.DataFrame, schema: Schema) -> pl.DataFrame:
    return rows.sort(schema.time, maintain_order=True) if schema.time else rows


def _like(
    source: pl.DataFrame, traffic: pl.DataFrame, schema: Schema, held_out: int
) -> pl.DataFrame:
    """The traffic with the source's columns. One that the log lacks is empty."""
    newest = pl.int_range(pl.len(), 0, -1) <= (held_out if schema.time else 0)
    placed = traffic.with_columns(newest.alias(GIVEN_TEST))
    blank = pl.repeat(None, traffic.height, eager=True)
    rows = pl.DataFrame(
        placed.get_column(name, default=blank).cast(dtype, strict=False).alias(name)
        for name, dtype in source.schema.items()
    )
    if (time := schema.time) is None or time == ROW:
        return rows
    return rows.with_columns(_times(rows[time], source[time], traffic))


def _times(sent: pl.Series, earlier: pl.Series, traffic: pl.DataFrame) -> pl.Series:
    """Equal times are nudged into the order of the log, or a day's traffic could not be split."""
    positions = traffic[_POSITION].cast(pl.Int64)
    if sent.dtype.is_temporal():
        unsent = traffic[ANSWERED].cast(sent.dtype).clip(lower_bound=pl.lit(earlier.max()))
        return sent.fill_null(unsent) + positions.cast(pl.Duration("us"))
    times = sent.fill_null(pl.concat([earlier, sent]).max())
    return times + np.spacing(np.abs(times.to_numpy()) + 1) * positions.to_numpy()


def _with_new_classes(rows: pl.DataFrame, schema: Schema) -> tuple[pl.DataFrame, Schema]:
    """A new class joins the task, but a binary task has no room: its rows are quarantined."""
    if not isinstance(task := schema.task, Classifier):
        return rows, schema
    usable = rows.filter(pl.col(PROBLEM).is_null())
    new = sorted(set(memberships(usable, task)["label"]) - set(task.classes))
    if isinstance(task, Binary):
        strange = pl.when(pl.col(task.targets[0]).is_in(new)).then(
            pl.lit(f"{task.targets[0]}: the label is neither of the two classes")
        )
        return rows.with_columns(pl.col(PROBLEM).fill_null(strange)), schema
    wider = task.model_copy(update={"classes": [*task.classes, *new]})
    return rows, schema.model_copy(update={"task": wider})

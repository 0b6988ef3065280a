"""Labels that a person has corrected. They apply to the snapshot; the source is never edited."""

from collections import defaultdict
from pathlib import Path

import polars as pl

from fullcycle.data import sheets
from fullcycle.data.classes import memberships
from fullcycle.errors import FullcycleError, require_known
from fullcycle.schema.columns import ROW, Schema
from fullcycle.schema.conform import conform_labels
from fullcycle.storage import locked

CORRECT = "correct_label"


def apply_corrections(
    rows: pl.DataFrame, schema: Schema, path: Path
) -> tuple[pl.DataFrame, list[str]]:
    """The rows with their corrected labels, and what to tell the user.

    A line corrects one row. Of rows that are alike, it takes the nearest to where that row was.
    """
    sheet = sheets.read_sheet(path, CORRECT).drop_nulls(CORRECT)
    if sheet.is_empty():
        return rows, []
    labels, keys = _labels(sheet[CORRECT], schema, path), sheets.parsed_keys(sheet)
    present, holders = pl.Series(sheets.row_keys(rows, schema)), defaultdict(list)
    for position in present.is_in(pl.Series(keys, dtype=pl.UInt64).implode()).arg_true():
        holders[present[position]].append(position)
    numbers = sheet.get_column(sheets.NUMBER, default=sheet[CORRECT].clear(sheet.height))
    places = numbers.cast(pl.Float64, strict=False).fill_null(1) - 1
    corrected: dict[int, int] = {}
    unmatched = 0
    for line, key in enumerate(keys):
        if not holders[key]:
            unmatched += 1
            continue
        position = min(holders[key], key=lambda at: abs(rows[ROW][at] - places[line]))
        holders[key].remove(position)
        corrected[position] = line
        # A later line may correct the row again, under the key that its new label gives it.
        mended = rows[position].with_columns(labels.slice(line, 1))
        holders[int(sheets.row_keys(mended, schema)[0])].append(position)
    column = rows.get_column(labels.name).clone()
    if corrected:
        column.scatter(list(corrected), labels.gather(list(corrected.values())))
    notes = [f"{path.name} corrected the labels of {len(corrected):,} of the rows."]
    if unmatched:
        notes.append(
            f"{unmatched:,} of the lines in {path.name} match no row: "
            "the row or its label has changed in the source."
        )
    return rows.with_columns(column), notes


def record(path: Path, lines: pl.DataFrame, schema: Schema) -> None:
    """Add lines made by `sheets.sheet_of`. Only a new correction replaces a line that is filled."""
    _labels(lines[CORRECT].drop_nulls(), schema, path)
    with locked(path.with_name(f".{path.name}.lock")):
        if path.exists():
            earlier = sheets.read_sheet(path, CORRECT).drop_nulls(CORRECT)
            same = [name for name in (sheets.KEY, sheets.NUMBER) if name in earlier.columns]
            lines = lines.cast(pl.String)
            kept = earlier.join(lines.drop_nulls(CORRECT), same, "anti", maintain_order="left")
            new = lines.join(kept, same, "anti", maintain_order="left")
            lines = pl.concat([lines.clear(), kept, new], how="diagonal")
        sheets.write_sheet(lines, path)


def _labels(given: pl.Series, schema: Schema, path: Path) -> pl.Series:
    try:
        labels = conform_labels(given, schema)
    except FullcycleError as error:
        raise FullcycleError(f"{path}, among the corrected labels: {error}") from None
    for missing in given.filter(labels.is_null()).head(1):
        raise FullcycleError(f"{path}: {missing!r} is no label. Give one, or empty the cell.")
    for name in memberships(labels.to_frame(), schema.task)["label"].unique(maintain_order=True):
        require_known(name, getattr(schema.task, "classes", []), "class", f"{path}, {CORRECT}")
    return labels

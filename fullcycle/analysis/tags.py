"""Reading errors by hand: a fair sample to tag, and what each tag is worth."""

import re
from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl

from fullcycle.analysis.review import ERROR
from fullcycle.data import sheets
from fullcycle.reports.mistakes import Tag, Tally
from fullcycle.schema.columns import Schema
from fullcycle.stats.estimate import Estimate
from fullcycle.stats.intervals import proportion
from fullcycle.storage import locked
from fullcycle.tasks.metrics import Metric

TAGS = "tags"
PICKED = "hand_picked"
"""Marks a line that chance did not draw, which therefore says nothing of the other errors."""
_SEPARATORS = re.compile(r"[,;|\n]")
_TICKS, _BLANKS = {"x", "1", "1.0", "y", "yes", "true", "✓", "✔"}, {"0", "0.0", "n", "no", "false"}


def sample_errors(judged: pl.DataFrame, count: int, seed: int = 0) -> pl.DataFrame:
    """Larger errors are likelier, so that a share of the sample is that share of all error."""
    wrong = judged.filter(pl.col(ERROR) > 0)
    turns = np.random.default_rng(seed).exponential(size=wrong.height) / wrong[ERROR].to_numpy()
    return wrong[np.argsort(turns)[:count]]


def read_tags(path: Path, schema: Schema) -> list[tuple[int, set[str]]]:
    """Each line's key and tags: those in its `tags` cell, and the added columns that it ticks."""
    return _tagged(sheets.read_sheet(path, TAGS), schema)


def read_sample(path: Path, schema: Schema) -> list[tuple[int, set[str]]]:
    """The same, without the lines that were picked by hand."""
    sheet = sheets.read_sheet(path, TAGS)
    drawn = sheet.filter(pl.col(PICKED).is_null()) if PICKED in sheet.columns else sheet
    return _tagged(drawn, schema)


def _tagged(sheet: pl.DataFrame, schema: Schema) -> list[tuple[int, set[str]]]:
    tags = [{_tidy(tag) for tag in _SEPARATORS.split(cell or "")} - {""} for cell in sheet[TAGS]]
    exported = (sheets.KEY, sheets.NUMBER, sheets.LABEL, sheets.PREDICTION, TAGS, PICKED)
    for column in sheet:
        cells = column.str.to_lowercase()
        added = column.name.casefold() not in exported and not sheets.is_data(column.name, schema)
        if added and set(cells.drop_nulls()) <= _TICKS | _BLANKS:
            for line in cells.is_in(_TICKS).arg_true():
                tags[line].add(_tidy(column.name))
    return list(zip(sheets.parsed_keys(sheet), tags, strict=True))


def record_tags(path: Path, tagged: pl.DataFrame, drawn: pl.DataFrame) -> None:
    """Set the tags of lines made by `sheets.sheet_of`, and add lines `drawn` by chance.

    A tagged line that was drawn neither now nor earlier is marked as picked by hand.
    """
    tagged = tagged.with_columns(pl.lit("x").alias(PICKED)).cast(pl.String)
    drawn = drawn.with_columns(pl.lit(None).alias(PICKED)).cast(pl.String)
    with locked(path.with_name(f".{path.name}.lock")):
        sheet = sheets.read_sheet(path, TAGS) if path.exists() else drawn
        same = [name for name in (sheets.KEY, sheets.NUMBER) if name in sheet.columns]
        for lines, column in (drawn, PICKED), (tagged, TAGS):
            sheet = pl.concat([sheet, lines.join(sheet, same, "anti")], how="diagonal")
            sheet = sheet.update(lines[[*same, column]], same, include_nulls=True)
        sheets.write_sheet(sheet, path)


def tally(
    lines: list[tuple[int, set[str]]],
    wrong: np.ndarray,
    sizes: np.ndarray,
    metric: Metric,
    error: float,
) -> Tally:
    """The rows that are errors now have the keys `wrong`, these sizes, and cost `error` in all."""
    size_of = dict(zip(wrong.tolist(), sizes.tolist(), strict=True))
    sample = [(size_of[key], tags) for key, tags in lines if key in size_of]
    found = []
    for name, count in Counter(tag for _, tags in sample for tag in tags).items():
        sampled = np.array([size for size, _ in sample])
        # Each line stands for the errors that had its chance of being drawn.
        costs = sampled**metric.power / _chances(sampled, sizes)
        tagged = costs[[name in tags for _, tags in sample]].sum() / costs.sum()
        lines_worth = costs.sum() ** 2 / (costs @ costs)
        part = proportion(min(tagged, 1) * lines_worth, lines_worth)
        gain = Estimate(**{end: error * (1 - (1 - p) ** (1 / metric.root)) for end, p in part})
        found.append(Tag(name=name, count=count, share=proportion(count, len(sample)), gain=gain))
    return Tally(
        sampled=len(sample),
        untagged=sum(not tags for _, tags in sample),
        stale=len(lines) - len(sample),
        tags=sorted(found, key=lambda tag: (-tag.count, tag.name)),
    )


def _chances(sampled: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Of being among this many that `sample_errors` draws from errors of these sizes."""
    deadline = len(sampled) / sizes.sum()
    for _ in range(30):
        deadline *= len(sampled) / -np.expm1(-deadline * sizes).sum()
    return -np.expm1(-deadline * sampled)


def _tidy(tag: str) -> str:
    return " ".join(tag.split()).casefold()

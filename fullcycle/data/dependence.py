"""Points out rows that depend on each other: copies, and undeclared groups or times."""

import re

import numpy as np
import polars as pl

from fullcycle.data.types import has_id_name
from fullcycle.errors import listing
from fullcycle.reports.validate import Finding
from fullcycle.schema.columns import ROW, Column, Schema

_TIME_NAME = re.compile(r"(?i)(^|[\W_])(date|datetime|timestamp|ts)($|[\W_])|^(year|time)$")
_GROUP_NAME = re.compile(
    r"(?i)(patient|subject|participant|speaker|user|customer|client|author|household|session"
    r"|account|device|person|student)([\W_]?(name|no|nr|nbr|number|key))?"
)
_MANY_VALUES = 100
_MOST_SAMPLED = 50_000


def find_copies(rows: pl.DataFrame, schema: Schema, twins: np.ndarray) -> list[Finding]:
    table = pl.DataFrame({"twin": twins, "label": rows[schema.task.targets[0]], "row": rows[ROW]})
    table = table.filter(pl.col("twin").is_duplicated())
    if table.is_empty():
        return []
    copies = table.height - table["twin"].n_unique()
    message = f"Rows that repeat another's features: {copies:,}."
    if schema.time is None:
        message += " Each stays on the same side of the split as its twin."
    findings = [Finding(kind="duplicates", severity="note", message=message)]
    torn = table.filter(pl.col("label").n_unique().over("twin") > 1)
    if torn.height:
        pair = torn.filter(pl.col("twin") == torn["twin"][0]).unique("label", maintain_order=True)
        message = (
            f"{torn.height:,} rows have the same features as another but a different label, "
            f"such as rows {pair['row'][0] + 1:,} and {pair['row'][1] + 1:,}."
        )
        findings.append(Finding(kind="conflicting_labels", severity="note", message=message))
    return findings


def find_undeclared(rows: pl.DataFrame, schema: Schema) -> list[Finding]:
    rows = rows.head(_MOST_SAMPLED)
    columns = [column for column in schema.columns if column.left_out in (None, "identifier")]
    findings = []
    times = [column.name for column in columns if _could_be_time(column)]
    if times and schema.time is None:
        message = (
            f"{listing(times, most=3)} could be the time of each row. If the model will predict "
            "later rows from earlier ones, set data.time: a random split would flatter it."
        )
        findings.append(
            Finding(kind="possible_time", severity="warning", columns=times, message=message)
        )
    groups = [column.name for column in columns if _could_be_group(column, rows[column.name])]
    if groups and schema.group is None:
        message = (
            f"Several rows share each value of {listing(groups, most=3)}. If the model will meet "
            "new ones, set data.group: having them on both sides of the split would flatter it."
        )
        findings.append(
            Finding(kind="possible_group", severity="warning", columns=groups, message=message)
        )
    return findings


def _could_be_time(column: Column) -> bool:
    if column.kind == "date":
        return not re.search(r"(?i)birth|born|dob", column.name)
    return column.kind == "number" and bool(_TIME_NAME.search(column.name))


def _could_be_group(column: Column, values: pl.Series) -> bool:
    named = has_id_name(column.name) or bool(_GROUP_NAME.fullmatch(column.name))
    if column.kind != "category" and not (named and column.kind == "number"):
        return False
    present = values.drop_nulls()
    fewest = 3 if named else min(_MANY_VALUES, max(30, len(present) / 20))
    return fewest <= present.n_unique() < 0.95 * len(present)

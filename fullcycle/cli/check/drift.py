"""`fullcycle check drift`"""

from collections.abc import Sequence
from typing import Annotated

import polars as pl
import typer
from rich.text import Text

from fullcycle import cluster
from fullcycle.cli.output import AsJson, comma_list, print_json, print_table, say
from fullcycle.data.sources import read
from fullcycle.data.types import infer_kind, read_column
from fullcycle.monitoring.drift.tables import check_drift
from fullcycle.reports.drift import ColumnDrift
from fullcycle.schema.columns import name_key
from fullcycle.schema.parse import parse

MOST_SHOWN = 30


def drift(
    reference: Annotated[str, typer.Argument(help="The table to compare with.")],
    current: Annotated[str, typer.Argument(help="The newer table.")],
    ignore: Annotated[str | None, typer.Option(help="Columns to leave out: A,B.")] = None,
    min_shift: Annotated[float, typer.Option(help="The share of rows that must move.")] = 0.1,
    fail: Annotated[bool, typer.Option("--fail", help="Exit with 1 if anything drifted.")] = False,
    as_json: AsJson = False,
) -> None:
    """Say which columns of two tables differ, both surely and by enough to matter."""
    tables = _typed_alike(read(reference), read(current))
    with cluster.using():
        found = check_drift(*tables, ignore=comma_list(ignore), min_shift=min_shift)
    changed = bool(found.drifted or found.joint)
    if as_json:
        print_json(found)
    else:
        say(found.headline + "\n", "bold yellow" if changed else "bold green")
        print_columns(found.columns)
    if fail and changed:
        raise typer.Exit(1)


def print_columns(columns: Sequence[ColumnDrift]) -> None:
    rows = [
        (
            each.column,
            Text(each.status, "yellow" if each.change else "dim"),
            f"{each.shift:.1%}" if each.aspect else "",
            each.change,
        )
        for each in columns[:MOST_SHOWN]
    ]
    print_table(["Column", "Status", "Rows moved", "Change"], rows)
    if len(columns) > MOST_SHOWN:
        say(f"And {len(columns) - MOST_SHOWN:,} more, which --json shows.")


def _typed_alike(reference: pl.DataFrame, current: pl.DataFrame) -> list[pl.DataFrame]:
    """The reference decides each column's name and kind. A cell that does not fit is missing."""
    before, after = [], {name_key(given.name): given for given in current}
    for given in reference:
        column, parsed = read_column(given, infer_kind(given))
        before.append(parsed.values)
        if (other := after.get(name_key(given.name))) is not None:
            if column.kind in ("number", "date") and infer_kind(other) == column.kind:
                values = read_column(other, column.kind)[1].values
            else:
                values = parse(other, column, []).values
            after[name_key(given.name)] = values.alias(given.name)
    return [pl.DataFrame(before), pl.DataFrame(list(after.values()))]

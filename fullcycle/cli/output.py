"""How commands print. Users' text is never read as markup."""

import csv
from collections.abc import Iterable, Sequence
from typing import Annotated, Any

import typer
from pydantic_core import to_json
from rich.console import Console
from rich.table import Table
from rich.text import Text

AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]

console = Console(markup=False, highlight=False, emoji=False)


def print_json(result: Any) -> None:
    print(to_json(result, indent=2, inf_nan_mode="null").decode())


def say(text: str = "", style: str = "") -> None:
    """Print a line unbroken, so that paths and commands in it can be copied."""
    console.print(text, style=style, soft_wrap=True)


def print_table(header: Sequence[str] | None, rows: Iterable[Sequence[object]]) -> None:
    table = Table(*header or (), box=None, show_header=bool(header), pad_edge=False)
    for row in rows:
        table.add_row(*(cell if isinstance(cell, Text) else str(cell) for cell in row))
    for column in table.columns:
        column.overflow = "fold"
    console.print(table)


def comma_list(text: str | None) -> list[str]:
    """As in a line of CSV, a name that has a comma goes in double quotes."""
    (names,) = csv.reader([text or ""], skipinitialspace=True)
    return [name.strip() for name in names if name.strip()]

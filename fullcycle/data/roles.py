"""Decides which columns the model may see, and says why not for the others."""

from collections.abc import Collection, Sequence

import polars as pl

from fullcycle.data.contract import Decisions
from fullcycle.data.types import is_identifier
from fullcycle.errors import FullcycleError, listing, require_known
from fullcycle.params.data import Data
from fullcycle.schema.columns import (
    EMPTY,
    GIVEN_TEST,
    IDENTIFIER,
    IGNORED,
    ROW,
    Column,
    clean_name,
    name_key,
)
from fullcycle.schema.parse import as_text

ROW_ORDER = ("row_order", "row", ROW)
TARGET, SENSITIVE, TIME, GROUP = "target", "sensitive", "time", "group"
METADATA = "metadata"


def resolve_names(settings: Data, names: Sequence[str], gone: Collection[str]) -> Data:
    """The settings, with each column spelt as the data spells it. Misspelt ones are refused.

    A column that the source once had may stay in `ignore` and `types` after it has gone.
    """
    spelt = {name_key(name): name for name in names}

    def resolve(name: str, setting: str) -> str:
        name = clean_name(name)
        if name not in names and name_key(name) in spelt:
            return spelt[name_key(name)]
        if name not in names and setting == TIME and name in ROW_ORDER:
            return ROW
        if not (name in gone and setting in ("ignore", "types")):
            require_known(name, names, "column", f"data.{setting}")
        return name

    named = {
        setting: [resolve(name, setting) for name in given]
        for setting, given in settings.named_columns.items()
    }
    for setting in (SENSITIVE, TIME, GROUP, "ignore"):
        if both := [name for name in named[setting] if name in named[TARGET]]:
            raise FullcycleError(f"{listing(both)} is in both data.target and data.{setting}.")
    single = {setting: next(iter(named[setting]), None) for setting in (TIME, GROUP)}
    types = dict(zip(named["types"], settings.types.values(), strict=True))
    lists = {setting: list(dict.fromkeys(given)) for setting, given in named.items()}
    return settings.model_copy(update=lists | single | {"types": types})


def declared_role(name: str, settings: Data) -> str | None:
    """Why the settings keep a column from the model, if they do."""
    roles = {
        TARGET: name in settings.target,
        TIME: name == settings.time,
        GROUP: name == settings.group,
        SENSITIVE: name in settings.sensitive and not settings.train_on_sensitive,
        IGNORED: name in settings.ignore,
    }
    return next((role for role, holds in roles.items() if holds), None)


def find_identifiers(
    columns: Sequence[Column], rows: pl.DataFrame, settings: Data, earlier: Decisions
) -> list[str]:
    own = rows.filter(~pl.col(GIVEN_TEST))
    declared = {*settings.types, *settings.sensitive, settings.time, settings.group}

    def identifies(column: Column) -> bool:
        if column.name in earlier.kinds:
            return column.name in earlier.identifiers
        return is_identifier(own[column.name], column.kind)

    free = [each for each in columns if each.name not in declared and each.left_out != TARGET]
    if sum(column.left_out is None for column in free) == 1:
        # The user cannot have meant the only column there is as an identifier.
        free = [column for column in free if column.left_out or column.kind == "category"]
    return [column.name for column in free if identifies(column)]


def leave_out_useless(
    columns: Sequence[Column], rows: pl.DataFrame, identifiers: Collection[str]
) -> None:
    files = [c for c in columns if c.left_out is None and rows.schema[c.name] == pl.Binary]
    for column in columns:
        if column.left_out is None and files and column is not files[0]:
            column.left_out = METADATA
        elif column.left_out is None:
            column.left_out = IDENTIFIER if column.name in identifiers else _no_use(column, rows)
    if all(column.left_out for column in columns):
        reasons = ", ".join(f"{column.name} ({column.left_out})" for column in columns[:12])
        raise FullcycleError(
            f"No column is left for a model to learn from: {reasons}. "
            "To use one that was taken for an identifier, give its type in data.types, "
            "such as text."
        )


def _no_use(column: Column, rows: pl.DataFrame) -> str | None:
    values = rows[column.name]
    if values.null_count() == len(values):
        return EMPTY
    if values.null_count() == 0 and (values == values.head(1)).all():
        return "constant"
    # A repeated heading gets a number. Its copy of an ignored column must not reach the model.
    original, dot, number = column.name.rpartition(".")
    if not (dot and number.isdigit() and original in rows.columns):
        return None
    is_copy = as_text(values).equals(as_text(rows[original]))
    return f"copy of {original}" if is_copy else None

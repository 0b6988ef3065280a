"""The columns that partitioned Parquet keeps in the names of its folders, as in year=2024/."""

from collections.abc import Collection
from pathlib import PurePath
from urllib.parse import unquote

import polars as pl

_MISSING = "__HIVE_DEFAULT_PARTITION__"


def with_partitions(
    rows: pl.DataFrame, file: PurePath, source: str, known: Collection[str]
) -> pl.DataFrame:
    """A folder that the source itself names counts only if its column is known."""
    if file.suffix.lower() not in (".parquet", ".pq"):
        return rows
    named, found = PurePath(source).parts, {}
    for folder in file.parent.parts:
        name, equals, value = map(unquote, folder.partition("="))
        if name and equals and name not in rows.columns and (folder not in named or name in known):
            found[name] = pl.lit(None if value == _MISSING else value, pl.String)
    return rows.with_columns(**found)

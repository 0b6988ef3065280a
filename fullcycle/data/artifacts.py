"""Stores the rows that one stage hands to the next."""

from pathlib import Path

import polars as pl

from fullcycle.storage import replacing


def write_rows(rows: pl.DataFrame, path: Path) -> None:
    """The same rows give the same bytes, however they were put together."""
    with replacing(path) as scratch:
        rows.rechunk().write_parquet(scratch, compression="snappy", statistics=False)

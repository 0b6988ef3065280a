"""Stores the rows that one stage hands to the next. Files' contents are never all in memory."""

from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path

import polars as pl

from fullcycle import spool
from fullcycle.storage import replacing
from fullcycle.workspace import Workspace


def write_rows(rows: pl.DataFrame, path: Path) -> None:
    """The same rows give the same bytes, however they were put together."""
    with replacing(path) as scratch:
        if rows.is_empty() or pl.Binary not in rows.dtypes:
            rows.write_parquet(
                scratch, compression="snappy", statistics=False, row_group_size=2**17
            )
            return
        schema, options = rows.clear().to_arrow().schema, {"write_statistics": False}
        with import_module("pyarrow.parquet").ParquetWriter(scratch, schema, **options) as writer:
            for part in spool.in_parts(rows):
                writer.write_table(part.to_arrow().combine_chunks())


def read_rows(*paths: Path, columns: Sequence[str] | None = None) -> pl.DataFrame:
    rows = pl.scan_parquet(list(paths), glob=False)
    rows = rows if columns is None else rows.select(pl.selectors.by_name(columns))
    schema = rows.collect_schema()
    if not (files := [name for name, dtype in schema.items() if dtype == pl.Binary]):
        return rows.collect()
    spooled = [spool.column(name, _contents(paths, name), paths[0].parent) for name in files]
    return pl.DataFrame([*rows.drop(files).collect(), *spooled])[schema.names()]


def read_learnt(workspace: Workspace, columns: Sequence[str] | None = None) -> pl.DataFrame:
    """The train rows, then the dev rows."""
    return read_rows(*workspace.learnt, columns=columns)


def pick_learnt(workspace: Workspace, positions: pl.Series) -> pl.DataFrame:
    """A few of them, in their own order."""
    wanted = pl.row_index().is_in(positions.cast(pl.UInt32).implode())
    return pl.scan_parquet(workspace.learnt, glob=False).filter(wanted).collect(engine="streaming")


def _contents(paths: Sequence[Path], name: str) -> Iterator[bytes | None]:
    parquet = import_module("pyarrow.parquet")
    for path in paths:
        with parquet.ParquetFile(path, pre_buffer=False) as file:
            for group in range(file.num_row_groups):
                yield from file.read_row_group(group, [name]).column(0).to_pylist()

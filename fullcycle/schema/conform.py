"""Gives new rows the types that were decided in training."""

from collections.abc import Sequence

import polars as pl

from fullcycle.schema.columns import Column, Schema

DTYPES = {"number": pl.Float64, "category": pl.String, "text": pl.String, "date": pl.Datetime("us")}


def conform(rows: pl.DataFrame, schema: Schema, columns: Sequence[Column]) -> pl.DataFrame:
    """The named columns of `rows`, typed as in the snapshot."""
    return rows.select(pl.col(column.name).cast(DTYPES[column.kind]) for column in columns)


def match_key(categories: pl.Expr) -> pl.Expr:
    """What two spellings of one category share."""
    return categories

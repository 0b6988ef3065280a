"""The shape of each column at a glance. It quotes nothing that only a few rows have."""

from datetime import datetime

import numpy as np
import polars as pl

from fullcycle.reports.split import Profile
from fullcycle.schema.columns import Schema

MOST_COLUMNS, MOST_ROWS, MOST_BARS, MOST_NAMED, LEAST_NAMED_ROWS = 100, 20_000, 20, 3, 10


def profiles(rows: pl.DataFrame, schema: Schema) -> dict[str, Profile]:
    """Of the features, the target, the time and the sensitive columns."""
    roles = {*schema.task.targets, *schema.sensitive, schema.time}
    wanted = [c for c in schema.columns[:MOST_COLUMNS] if not c.left_out or c.name in roles]
    found = {}
    for column in wanted:
        values = rows[column.name].gather_every(1 + rows.height // MOST_ROWS).drop_nulls()
        if len(values) < LEAST_NAMED_ROWS:
            continue
        if column.kind == "category":
            found[column.name] = _categories(values.cast(pl.String))
        elif column.kind == "text":
            found[column.name] = _ordered(values.str.len_chars(), " characters")
        elif column.kind in ("number", "date"):
            found[column.name] = _ordered(values)
    return found


def _categories(values: pl.Series) -> Profile:
    counts = values.alias("name").value_counts().sort("count", "name", descending=[True, False])
    common = counts.filter(pl.col("count") >= LEAST_NAMED_ROWS).head(MOST_NAMED).rows()
    named = [f"{name[:30]} {count / len(values):.0%}" for name, count in common]
    if rest := counts.height - len(named):
        named.append(f"{rest:,} more" if named else "Only rare values")
    return Profile(says=", ".join(named), bars=counts["count"].head(MOST_BARS).to_list())


def _ordered(values: pl.Series, unit: str = "") -> Profile:
    """Without the outer 1% at each end, which would squeeze the rest into one bar."""
    ordered, outer = values.sort(), max(len(values) // 100, 1)
    inner = ordered[outer:-outer]
    low, middle, high = (_spelt(inner[at]) for at in (0, len(inner) // 2, -1))
    numbers = inner.to_physical().to_numpy() / 2  # so that no difference overflows
    places = (numbers - numbers[0]) / (numbers[-1] - numbers[0] or 1)
    bars, _ = np.histogram(places, min(MOST_BARS, inner.n_unique()))
    return Profile(says=f"Mostly {low} to {high}{unit}, median {middle}", bars=bars.tolist())


def _spelt(value: float | datetime) -> str:
    if isinstance(value, datetime):
        return str(value.date())
    return f"{value:.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"

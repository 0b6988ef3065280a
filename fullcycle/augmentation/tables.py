"""New table rows from the real rows of the same class. No value leaves the real ones' range."""

from collections.abc import Callable

import numpy as np
import polars as pl
from scipy.special import ndtr, ndtri
from sklearn.neighbors import NearestNeighbors

from fullcycle.augmentation.context import Context
from fullcycle.inputs.fields import spread

NEIGHBOURS = 5
MOST_NEIGHBOUR_ROWS = 20_000


def interpolate(rows: pl.DataFrame, context: Context) -> pl.DataFrame:
    """Numbers move part of the way to a near neighbour's. Other values come from one of the two."""
    return _by_class(rows, context, _interpolated)


def synthesise(rows: pl.DataFrame, context: Context) -> pl.DataFrame:
    """A Gaussian copula: each column keeps its distribution, and each pair its rank correlation."""
    return _by_class(rows, context, _sampled)


def positions(real: pl.DataFrame, rows: pl.DataFrame, names: list[str]) -> np.ndarray:
    """Points in which a step of 1 is a standard deviation of a number, or another category."""
    parts = []
    for name in names:
        if real[name].dtype == pl.String:
            common = real[name].drop_nulls().alias("value").value_counts().sort("count", "value")
            parts += [
                (rows[name] == value).fill_null(False).to_numpy() / np.sqrt(2)
                for value in common["value"].tail(20)
            ]
        else:
            known, values = (each[name].cast(pl.Float64).to_numpy() for each in (real, rows))
            known = known[np.isfinite(known)] if np.isfinite(known).any() else np.zeros(1)
            parts.append(np.nan_to_num((values - known.mean()) / spread(known)))
    return np.column_stack(parts)


def changing_columns(context: Context) -> list[str]:
    """The features, and a target that is a number."""
    targets = context.real.select(context.schema.task.targets).select(pl.col(pl.Float64)).columns
    return context.columns("number", "category", "date", "text") + targets


def _by_class(
    rows: pl.DataFrame,
    context: Context,
    make: Callable[[pl.DataFrame, pl.DataFrame, Context], pl.DataFrame],
) -> pl.DataFrame:
    (target,), made = context.schema.task.targets, []
    if target in changing_columns(context):
        return make(rows, context.real, context)
    for (label,), own in rows.group_by(target, maintain_order=True):
        made.append(make(own, context.real.filter(pl.col(target) == label), context))
    return pl.concat(made)


def _interpolated(rows: pl.DataFrame, real: pl.DataFrame, context: Context) -> pl.DataFrame:
    names, rng = changing_columns(context), context.rng
    real = real.gather_every(1 + real.height // MOST_NEIGHBOUR_ROWS)
    index = NearestNeighbors(n_neighbors=min(NEIGHBOURS + 1, real.height)).fit(
        positions(real, real, names)
    )
    nearest = index.kneighbors(positions(real, rows, names), return_distance=False)
    # The nearest of all is the row itself.
    picked = rng.integers(min(1, nearest.shape[1] - 1), nearest.shape[1], rows.height)
    others, way = real[nearest[np.arange(rows.height), picked]], pl.Series(rng.random(rows.height))
    mixed = []
    for name in names:
        own, other = rows[name], others[name]
        either = other.zip_with(pl.Series(rng.random(rows.height)) < way, own)
        if own.dtype == pl.Float64:
            between = own + (other - own) * way
            whole = (real[name] == real[name].round()).all()
            either = (between.round() if whole else between).fill_null(either)
        mixed.append(either.alias(name))
    return rows.with_columns(mixed)


def _sampled(rows: pl.DataFrame, real: pl.DataFrame, context: Context) -> pl.DataFrame:
    names, rng = changing_columns(context), context.rng
    # Ties are broken at random, so that a category is a stretch of the normal scale.
    shuffles = [rng.permutation(real.height) for _ in names]
    orders = [
        s[real[name].gather(s).arg_sort().to_numpy()]
        for name, s in zip(names, shuffles, strict=True)
    ]
    normal = ndtri((np.argsort(orders, axis=1) + 0.5) / real.height)
    covariance = normal @ normal.T / real.height
    drawn = rng.multivariate_normal(np.zeros(len(names)), covariance, rows.height, method="eigh")
    ranks = (ndtr(drawn.T) * real.height).astype(int).clip(max=real.height - 1)
    picks = zip(names, orders, ranks, strict=True)
    return rows.with_columns(real[name].gather(order[rank]) for name, order, rank in picks)

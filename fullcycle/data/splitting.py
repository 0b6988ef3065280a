"""Divides rows into train, dev and test."""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np
import polars as pl

from fullcycle.data.classes import memberships
from fullcycle.data.hashing import hash_text, mix
from fullcycle.data.identity import keys_and_twins, units
from fullcycle.errors import FullcycleError, listing
from fullcycle.params.data import Split
from fullcycle.reports.split import Method, SplitReport
from fullcycle.schema.columns import GIVEN_TEST, KEY, ROW, UNIT, Schema
from fullcycle.workspace import Side

SIDES: tuple[Side, ...] = ("train", "dev", "test")
TRAIN, DEV, TEST, ASIDE = range(4)
MIN_ROWS_A_SIDE = 5

_REMEDIES: dict[Method, tuple[str, str]] = {
    "random": ("different rows", "Collect more."),
    "group": ("groups", "Collect more, or choose a finer data.group."),
    "time": ("different times", "Collect more, or choose a finer data.time."),
}


@dataclass
class Division:
    sides: dict[Side, pl.DataFrame]
    report: SplitReport


def divide(rows: pl.DataFrame, schema: Schema, settings: Split) -> Division:
    method: Method = "time" if schema.time else "group" if schema.group else "random"
    if schema.time:
        rows = rows.sort(list(dict.fromkeys([schema.time, ROW])))
    keys, twins = keys_and_twins(rows, schema)
    together = units(rows, schema, twins)
    given = rows[GIVEN_TEST].to_numpy()
    shares = [settings.dev] if given.any() else [settings.dev, settings.test]
    shares = [1 - sum(shares), *shares]

    side = np.where(given, TEST, TRAIN)
    if not schema.time:
        side[~given & np.isin(twins, twins[given])] = ASIDE
    free = side == TRAIN
    _require_rows(int(free.sum()), int((side == ASIDE).sum()), shares)
    pairs = memberships(rows, schema.task)
    stable, moved = True, []
    if schema.time:
        side[free] = _cut(rows[schema.time].to_physical().to_numpy()[free], shares, method)
    else:
        side[free], stable = _draw(together[free], shares, settings.seed, method)
        moved = _give_training_every_class(side, free, together, pairs)

    rows = rows.drop(GIVEN_TEST).with_columns(pl.Series(KEY, keys), pl.Series(UNIT, together))
    sides = {name: rows.filter(side == number) for number, name in enumerate(SIDES)}
    report = SplitReport(
        method=method,
        **{name: part.height for name, part in sides.items()},
        given_test=bool(given.any()),
        set_aside=int((side == ASIDE).sum()),
        overlap=_overlap(side, [twins, together] if schema.group else [twins]),
        stable=stable,
        classes=_class_counts(pairs, side),
        moved_to_train=moved,
    )
    _require_usable(report)
    return Division(sides, report)


def _require_rows(rows: int, set_aside: int, shares: list[float]) -> None:
    needed = math.ceil(MIN_ROWS_A_SIDE / min(shares))
    if rows < needed:
        repeated = f", besides {set_aside:,} that data.test_source repeats" if set_aside else ""
        raise FullcycleError(
            f"There are {rows:,} usable rows{repeated}. This split needs at least {needed:,}, "
            f"to have {MIN_ROWS_A_SIDE} on each side, and a few hundred to tell models apart."
        )


def _draw(
    together: np.ndarray, shares: list[float], seed: int, method: Method
) -> tuple[np.ndarray, bool]:
    """Each unit's side by its hash alone or, if luck starves a side, by its hash's rank."""
    place = mix(together + hash_text(f"split {seed}")) / 2.0**64
    side = np.searchsorted(np.cumsum(shares)[:-1], place, side="right")
    sizes = np.bincount(side, minlength=len(shares))
    if sizes.min() >= MIN_ROWS_A_SIDE and sizes[TRAIN] >= shares[TRAIN] * len(side) / 2:
        return side, True
    return _cut(place, shares, method), False


def _cut(order: np.ndarray, shares: list[float], method: Method) -> np.ndarray:
    """Sides in rising order, as near to the shares as can be with equal values kept together."""
    _, rank, counts = np.unique(order, return_inverse=True, return_counts=True)
    if len(counts) < len(shares):
        what, remedy = _REMEDIES[method]
        raise FullcycleError(
            f"The split needs at least {len(shares)} {what}, one for each side, "
            f"and the data has {len(counts)}. {remedy}"
        )
    reached = np.cumsum(counts) / len(order)
    ends = [-1]
    for done, share in enumerate(np.cumsum(shares)[:-1], 1):
        nearest = int(np.abs(reached - share).argmin())
        ends.append(min(max(nearest, ends[-1] + 1), len(counts) - 1 - (len(shares) - done)))
    return np.searchsorted(ends[1:], rank)


def _give_training_every_class(
    side: np.ndarray, free: np.ndarray, together: np.ndarray, pairs: pl.DataFrame
) -> list[str]:
    """Move one unit of each class that training lacks, and return those classes."""
    in_training = side[pairs["position"].to_numpy()] == TRAIN
    lacking = set(pairs["label"].unique()) - set(pairs["label"].filter(in_training).unique())
    moved = []
    for label in sorted(lacking):
        holders = pairs.filter(pl.col("label") == label)["position"].to_numpy()
        holders = holders[free[holders]]
        if len(holders):
            if not (side[holders] == TRAIN).any():
                side[free & (together == together[holders].min())] = TRAIN
            moved.append(label)
    return moved


def _overlap(side: np.ndarray, hashings: list[np.ndarray]) -> int:
    """How many dev and test rows share a hash with a row on an earlier side."""
    seen = np.zeros(len(side), dtype=bool)
    for hashes, later in product(hashings, (DEV, TEST)):
        earlier = pl.Series(hashes[side < later]).implode()
        seen[side == later] |= pl.Series(hashes[side == later]).is_in(earlier).to_numpy()
    return int(seen.sum())


def _class_counts(pairs: pl.DataFrame, side: np.ndarray) -> dict[str, dict[str, int]]:
    classes = pairs["label"].unique().sort().to_list()
    where = side[pairs["position"].to_numpy()]
    return {
        name: dict.fromkeys(classes, 0)
        | dict(pairs["label"].filter(where == number).value_counts().iter_rows())
        for number, name in enumerate(SIDES)
        if classes
    }


def _require_usable(report: SplitReport) -> None:
    what, remedy = _REMEDIES[report.method]
    if min(report.train, report.dev, report.test) < 2:
        raise FullcycleError(
            f"The split gives {report.headline} There are too few {what} to have "
            f"{MIN_ROWS_A_SIDE} rows on each side and every class in training. {remedy}"
        )
    learnt = [name for name, rows in report.classes.get("train", {}).items() if rows]
    if report.classes and len(learnt) < 2:
        raise FullcycleError(
            f"The training rows have only the label {listing(learnt)}, and a model needs two. "
            "Check that data.time is not a column by which the labels are sorted."
        )

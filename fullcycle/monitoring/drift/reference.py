"""What is learnt from reference rows, and how other rows are counted and judged against it."""

import os
from collections.abc import Mapping
from typing import Self

import numpy as np
import polars as pl

from fullcycle.cluster import spread
from fullcycle.monitoring.drift import dependence
from fullcycle.monitoring.drift.bins import CategoryBins, NumberBins, fit_bins
from fullcycle.monitoring.drift.joint import Pairs
from fullcycle.monitoring.drift.roles import role
from fullcycle.monitoring.drift.shift import Shift, column_shifts, largest_possible, strongest
from fullcycle.monitoring.drift.wording import describe
from fullcycle.reports.drift import JOINT, ColumnDrift, Histogram, Status
from fullcycle.storage import Record

Columns = Mapping[str, pl.Series]
# Enough rows to see any change in a pair, or between neighbours, that matters.
_SAMPLE = 10_000


class Watched(Record):
    bins: NumberBins | CategoryBins
    role: Status
    rows_worth_one: dict[int, float] = {}
    """In runs of each length, if the reference is in time order."""


class Tally(Record):
    """What is kept of some rows. It holds no row's values."""

    rows: int
    counts: dict[str, list[int]]
    ratios: dict[str, float] = {}
    """Each column's `window_ratio`."""


class Reference(Record):
    columns: dict[str, Watched]
    unwatched: dict[str, Status]
    pairs: Pairs | None = None

    @classmethod
    def fit(
        cls,
        columns: Columns,
        unwatched: Mapping[str, Status] | None = None,
        in_time_order: bool = False,
    ) -> Self:
        """Put the most important columns first: only the first few are tested in pairs."""
        roles = {name: role(column) for name, column in columns.items()} | dict(unwatched or {})
        skipped = {name: kind for name, kind in roles.items() if kind in ("id", "time")}
        watched = {
            name: Watched(bins=fit_bins(column), role=roles[name])
            for name, column in columns.items()
            if name not in skipped
        }
        for name, each in watched.items() if in_time_order else ():
            codes = each.bins.codes(columns[name])
            each.rows_worth_one = dependence.by_length(codes, each.bins.ordered)
        self = cls(columns=watched, unwatched=skipped)
        # Columns that Fullcycle derives are named in brackets. They follow from the others.
        paired = [n for n, each in watched.items() if each.role == "steady" and n[:1] != "("]
        self.pairs = Pairs.fit({n: watched[n].bins for n in paired}, self.codes(columns, _SAMPLE))
        return self

    def codes(self, columns: Columns, most: int | None = None) -> dict[str, np.ndarray]:
        """The bin of every row, or of an even sample."""
        return {
            name: each.bins.codes(_thinned(columns[name], most))
            for name, each in self.columns.items()
            if name in columns
        }

    def tally(self, columns: Columns) -> Tally:
        codes = self.codes(columns, _SAMPLE)
        bins = {name: self.columns[name].bins for name in codes}
        counts = {n: np.bincount(codes[n], minlength=len(bins[n].counts)).tolist() for n in codes}
        if sampled := [name for name in codes if len(codes[name]) < len(columns[name])]:
            binned = ((bins[name], columns[name]) for name in sampled)
            whole = spread(_count, binned, threads=os.process_cpu_count() or 1)
            counts.update(zip(sampled, (each for _, each in whole), strict=True))
        if self.pairs and codes.keys() >= self.pairs.halves.keys():
            counts[JOINT] = self.pairs.count(codes).tolist()
        ratios = {n: dependence.window_ratio(codes[n], bins[n].ordered) for n in codes}
        return Tally(rows=max(map(len, columns.values()), default=0), counts=counts, ratios=ratios)

    def shifts(
        self,
        counts: Mapping[str, np.ndarray],
        alike: Mapping[str, float],
        alpha: float,
        min_shift: float,
        skip_below: float = 0,
    ) -> dict[str, Shift]:
        """Each column's strongest shift. `alike` says how many current rows are worth one.

        The p-values allow for the number of columns.
        """
        found, worth = {}, {}
        for name in counts.keys() & self.columns.keys():
            bins = self.columns[name].bins
            worth[name] = self._worth(name, counts[name].sum(), alike.get(name, 1))
            if largest_possible(np.array(bins.counts), counts[name]) < skip_below:
                continue
            shifts = column_shifts(np.array(bins.counts), counts[name], bins.ordered, worth[name])
            found[name] = strongest(shifts, min_shift).among(len(counts))
        if self.pairs and JOINT in counts:
            moved = {name for name, shift in found.items() if shift.is_real(alpha, min_shift)}
            old, new = np.array([worth[name] for name in self.pairs.halves]).T
            pairs = zip(self.pairs.shifts(counts[JOINT], (old, new)), self.pairs.names, strict=True)
            if unexplained := [shift for shift, names in pairs if moved.isdisjoint(names)]:
                found[JOINT] = strongest(unexplained, min_shift).among(len(counts))
        return {name: found[name] for name in counts if name in found}

    def explain(self, name: str, shift: Shift, counts: np.ndarray, drifted: bool) -> ColumnDrift:
        if self.pairs and shift.aspect == "joint":
            before, at = self.pairs.counts, shift.where
            shown = Histogram(
                labels=["{} and {} agree".format(*self.pairs.names[at]), "they differ"],
                reference=[before[at], before[-1] - before[at]],
                current=[counts[at], counts[-1] - counts[at]],
            )
            usual: Status = "steady"
        else:
            bins, usual = self.columns[name].bins, self.columns[name].role
            shown = Histogram(labels=bins.labels, reference=bins.counts, current=counts.tolist())
            shown.edges = bins.edges if isinstance(bins, NumberBins) else None
        return ColumnDrift(
            column=name,
            status="drifted" if drifted else usual,
            aspect=shift.aspect,
            shift=shift.size,
            p_value=shift.p_value,
            change=describe(shift.aspect, shown) if drifted else "",
            histogram=shown,
        )

    def _worth(self, name: str, rows: int, alike: float) -> tuple[float, float]:
        """What a reference row and a current row count for."""
        known = self.columns[name].rows_worth_one or {1: alike}
        lengths, ratios = list(known), list(known.values())
        # However alike its rows are, a run is worth at least one of them.
        usual = max(alike, float(np.interp(rows, lengths, ratios)))
        return 1 / ratios[-1], 1 / min(usual, max(rows, 1))


def _count(binned: tuple[NumberBins | CategoryBins, pl.Series]) -> list[int]:
    bins, column = binned
    return bins.count(column).tolist()


def _thinned(column: pl.Series, most: int | None) -> pl.Series:
    return column.gather_every(1 + (len(column) - 1) // most) if most and len(column) else column

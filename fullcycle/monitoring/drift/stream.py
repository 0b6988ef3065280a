"""Gathers evidence of drift across windows, at a stated rate of false alarms.

After each window the newest 1, 2, 3, 6 and 12 windows are pooled and compared with the
reference. A large change shows in one window, and a small one in several. Each comparison is a
two-sample test, so the reference's own sampling error never adds up to an alarm.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fullcycle.monitoring.drift.dependence import BLOCKS, rows_worth_one
from fullcycle.monitoring.drift.reference import Reference, Tally
from fullcycle.reports.drift import ColumnDrift

SPANS = (1, 2, 3, 6, 12)
HORIZON = 100
"""False alarms are counted over this many windows."""
# A sorted file looks like rows that are very much alike, and must not hide a change.
_MOST_ALIKE = 60


@dataclass(frozen=True)
class Verdicts:
    newest: dict[str, ColumnDrift]
    """The newest window, judged alone."""
    alarms: dict[str, ColumnDrift]
    calm: set[str]
    """Columns whose newest windows show that an alarm is over."""


def judge(
    reference: Reference, tallies: Sequence[Tally], false_alarms: float, min_shift: float
) -> Verdicts:
    """`tallies` ends with the newest window."""
    tallies = tallies[-SPANS[-1] :]
    alike = {name: _alike([t.ratios.get(name, 1) for t in tallies]) for name in tallies[-1].ratios}
    alpha = false_alarms / (HORIZON * len(SPANS))
    # It takes less to keep an alarm than to raise it, so that it does not flicker.
    lingering = min_shift * 0.7
    newest, alarms, hinted, shown = {}, {}, set(), set()
    for span in sorted({min(span, len(tallies)) for span in SPANS}):
        counts = _pooled(tallies[-span:])
        shifts = reference.shifts(counts, alike, false_alarms, min_shift, lingering * (span > 1))
        for name, shift in shifts.items():
            if span == 1:
                flagged = shift.is_real(false_alarms, min_shift)
                newest[name] = reference.explain(name, shift, counts[name], flagged)
            if span <= 3 and shift.is_real(0.5, lingering):
                hinted.add((name, shift.aspect))
            if shift.is_real(0.05, lingering):
                shown.add((name, shift.aspect))
            if name not in alarms and shift.is_real(alpha, min_shift):
                alarms[name] = reference.explain(name, shift, counts[name], drifted=True)
    # Old windows may still hold evidence of a change that has ended, and a hint alone may be the
    # reference's own sampling error, which never ends.
    uneasy = {name for name, _ in hinted & shown}
    alarms = {name: alarm for name, alarm in alarms.items() if name in uneasy}
    return Verdicts(newest, alarms, newest.keys() - uneasy)


def _pooled(tallies: Sequence[Tally]) -> dict[str, np.ndarray]:
    return {
        name: np.sum([tally.counts[name] for tally in tallies if name in tally.counts], axis=0)
        for name in tallies[-1].counts
    }


def _alike(ratios: list[float]) -> float:
    seen = rows_worth_one(sum(ratios) / len(ratios), len(ratios) * (BLOCKS - 3))
    # The more alike rows are, the more of it lies beyond a window's short blocks.
    return min(seen**1.2, _MOST_ALIKE)

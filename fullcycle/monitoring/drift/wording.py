"""Says in a sentence what changed in a column, and by how much."""

import numpy as np

from fullcycle.monitoring.drift.bins import MISSING, NEW
from fullcycle.reports.drift import Aspect, Histogram


def describe(aspect: Aspect, shown: Histogram) -> str:
    before, after = (np.array(each) / sum(each) for each in (shown.reference, shown.current))
    if aspect == "joint":
        pair = shown.labels[0].removesuffix(" agree")
        return f"{pair} go together differently: their halves agree in {_move(before[0], after[0])}"
    if aspect == "missing":
        return f"it is missing in {_move(before[MISSING], after[MISSING])}"
    if aspect == "new":
        odd = "a category that is new"
        if shown.edges:
            odd = f"outside the reference's range, {shown.edges[0]:g} to {shown.edges[-1]:g},"
        return f"it is {odd} in {_move(before[NEW], after[NEW])}"
    if not shown.edges:
        at = int(np.abs(after - before)[:NEW].argmax())
        return f"it is {shown.labels[at]!r} in {_move(before[at], after[at])}"
    gap = np.append(0, np.cumsum((after - before)[:NEW]))
    first, last = sorted([int(gap.argmin()), int(gap.argmax())])
    last = max(last, first + 1)
    low, high = shown.edges[first], shown.edges[last]
    span = f"over {low:g} and at most {high:g}"
    if first == 0 or last == len(gap) - 1:
        span = f"over {low:g}" if first else f"at most {high:g}"
    return f"it is {span} in {_move(before[first:last].sum(), after[first:last].sum())}"


def _move(before: float, after: float) -> str:
    return f"{after:.0%} of rows, {'up' if after > before else 'down'} from {before:.0%}"

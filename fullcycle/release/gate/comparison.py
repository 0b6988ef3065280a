"""The checks of a candidate against the live model, on rows that neither has seen."""

from collections.abc import Mapping

import numpy as np

from fullcycle.errors import listing
from fullcycle.release.gate.exam import Exam
from fullcycle.reports.deploy import Change, Check
from fullcycle.stats.intervals import interval, p_above_zero
from fullcycle.stats.measure import Measure
from fullcycle.stats.multiple import holm

FEWEST_ROWS = 20
# The chance of holding back, for any of its groups, a model that is within the margin on all.
GROUP_RISK = 0.05
LISTED_CHANGES = 50


def beats_live(
    new: Exam, live: Exam, name: str, margin: float, ground: str | None, same_rule: bool = True
) -> Check:
    """`ground` says why being no worse is enough, if it is.

    With `same_rule`, both turn scores into decisions to the same end, so the metric counts too.
    """
    if new.rows < FEWEST_ROWS:
        return Check(
            name="live",
            outcome="inconclusive",
            reason=f"Only {new.rows} test rows are new to {name}: too few to compare the two.",
            next_step="Add newly labelled rows, or restore the split's earlier settings.",
        )
    change = _change("all rows", new, live)
    figures = f"its loss is {change} on {new.rows:,} rows that neither has seen"
    check = Check(name="live", outcome="pass", reason="", changes=[change])
    # Nothing is within a share of a perfect score but a perfect score.
    no_worse = new.beats(live, margin) or new.cost.value == 0
    counts_decisions = not new.task.metric(new.metric).smooth
    if same_rule and counts_decisions and live.outscores(new, margin * (1 - (live.score or 0))):
        check.outcome = "fail"
        check.reason = f"Its {new.metric} is clearly worse than that of {name}, and {figures}."
        check.next_step = f"Undo what has changed in the data or settings since {name}."
    elif new.beats(live) or (no_worse and new.outscores(live)):
        check.reason = f"It is better than {name}: {figures}."
    elif no_worse and ground:
        check.reason = f"It is no worse than {name} and {ground}: {figures}."
    elif live.beats(new):
        check.outcome, check.reason = "fail", f"It is worse than {name}: {figures}."
        check.next_step = f"Undo what has changed in the data or settings since {name}."
    else:
        shown = f"within {margin:.1%} of" if ground else "better than"
        check.outcome = "inconclusive"
        check.reason = f"It is not shown to be {shown} {name}: {figures}."
        check.next_step = "Add newly labelled rows, or try `fullcycle improve`."
    return check


def harms_no_group(
    new: Exam, live: Exam, name: str, margin: float, slices: Mapping[str, np.ndarray]
) -> Check:
    """`slices` holds the positions of each sensitive group's rows, and each watched slice's."""
    if not slices:
        reason = "No sensitive group or watched slice is named."
        return Check(name="groups", outcome="not_applicable", reason=reason)
    changes, p_values = [], []
    for where, rows in slices.items():
        if len(rows) >= FEWEST_ROWS:
            own, other = new.take(rows), live.take(rows)
            changes.append(_change(where, own, other))
            p_values.append(p_above_zero(own.cost - other.cost * (1 + margin), own.clusters))
    few = [where for where, rows in slices.items() if len(rows) < FEWEST_ROWS]
    unjudged = f"Too few rows to compare with {name}: {listing(few, 4)}." if few else ""
    if not changes:
        return Check(name="groups", outcome="inconclusive", reason=unjudged)
    for change, adjusted in zip(changes, holm(np.array(p_values)), strict=True):
        change.worse = bool(adjusted < GROUP_RISK)
    changes.sort(key=lambda change: (not change.worse, -change.loss.low))
    reason = f"It is clearly worse than {name} on none of {len(changes)} groups and slices."
    reason = f"{reason} {unjudged}".strip()
    check = Check(name="groups", outcome="pass", reason=reason, changes=changes[:LISTED_CHANGES])
    if harmed := [f"where {each.where} its loss is {each}" for each in changes if each.worse]:
        check.outcome, check.reason = "fail", f"Against {name}, {'; '.join(harmed[:3])}."
        check.next_step = f"Look at how the data for these rows has changed since {name}."
    return check


def _change(where: str, new: Exam, live: Exam) -> Change:
    own, other = new.cost, live.cost
    scale = max(other.value, 1e-12)
    share = (own.value - other.value) / scale
    change = Measure(share, (own.influence - other.influence * (1 + share)) / scale)
    return Change(where=where, rows=new.rows, loss=interval(change, new.clusters, (-1.0, np.inf)))

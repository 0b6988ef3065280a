"""Audits a model's answers, for each sensitive attribute and for their intersections."""

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import combinations

import numpy as np
import polars as pl

from fullcycle.analysis.fairness.gaps import CODE_RISKS, GROUP_RISKS, RISK, Judge
from fullcycle.analysis.fairness.groups import Counter, Partition, Tally, as_codes, fit_groupings
from fullcycle.analysis.fairness.rates import Answers, Rule
from fullcycle.params.release import Audit
from fullcycle.reports.audit import AuditReport
from fullcycle.reports.base import Outcome
from fullcycle.reports.fairness import Attribute, Gap, Group, Rate
from fullcycle.schema.grouping import Grouping
from fullcycle.tasks import Task

# Everything is audited. These bound only what the report lists.
LISTED_GROUPS, LISTED_OUTPUTS = 100, 30
# With more attributes than this, only pairs of them are crossed.
MOST_FULLY_CROSSED = 3
_SEVERITY: list[Outcome] = ["fail", "inconclusive", "pass", "not_applicable"]

Tallies = dict[tuple[str, int], Tally]


def audit_model(
    task: Task,
    truth: np.ndarray,
    scores: np.ndarray,
    sensitive: pl.DataFrame,
    settings: Audit,
    units: np.ndarray | None = None,
    groupings: Sequence[Grouping] | None = None,
) -> AuditReport:
    """Without `groupings`, numbers are banded by the rows of `sensitive` themselves."""
    return audit_answers(Answers.of(task, truth, scores), sensitive, settings, units, groupings)


def audit_answers(
    answers: Answers,
    sensitive: pl.DataFrame,
    settings: Audit,
    units: np.ndarray | None = None,
    groupings: Sequence[Grouping] | None = None,
) -> AuditReport:
    rule = Rule.of(settings.criterion, answers)
    tolerance, rows = rule.tolerance(settings), len(answers.truth)
    if groupings is None:
        groupings = fit_groupings(sensitive, settings.bands)
    singles = [Partition.of(grouping, sensitive) for grouping in groupings if rows]
    binding, advisory = singles, _intersections(singles)
    if settings.enforce_intersections:
        binding, advisory = binding + advisory, []
    units = _repeated(units)

    def judged(partitions: list[Partition], risks: tuple[float, float]) -> list[Attribute]:
        counters = [Counter(partition, answers, units) for partition in partitions]
        tallies = [_compared(counter, rule) for counter in counters]
        everything = [tally for each in tallies for tally in each.values()]
        judge = Judge.of(rule, tolerance, settings.min_rows, everything, risks)
        return [
            _attribute(counter, own, judge, advisory=partitions is advisory)
            for counter, own in zip(counters, tallies, strict=True)
        ]

    attributes = judged(binding, GROUP_RISKS) + judged(advisory, GROUP_RISKS)
    failed = [each.name for each in attributes if each.verdict == "fail"]
    codes = as_codes(groupings, sensitive, settled=[*settings.bands, *failed])
    hidden = {
        each.name: each.model_copy(update={"by_value": True})
        for each in judged([Partition.of(grouping, sensitive) for grouping in codes], CODE_RISKS)
        if each.verdict == "fail"
    }
    attributes = [hidden.get(each.name, each) for each in attributes]
    return AuditReport(
        verdict=_worst(each.verdict for each in attributes if not each.advisory),
        criterion=rule.name,
        tolerance=tolerance,
        rows=rows,
        attributes=attributes,
    )


def _intersections(singles: list[Partition]) -> list[Partition]:
    sizes = range(2, len(singles) + 1) if len(singles) <= MOST_FULLY_CROSSED else [2]
    return [reduce(Partition.crossed, some) for n in sizes for some in combinations(singles, n)]


def _repeated(units: np.ndarray | None) -> np.ndarray | None:
    """The units numbered from 0, or None if each row is one."""
    if units is None:
        return None
    distinct, numbers = np.unique(units, return_inverse=True)
    return numbers if len(distinct) < len(units) else None


def _compared(counter: Counter, rule: Rule) -> Tallies:
    answers = counter.answers
    # A class that is neither among these rows nor predicted for them cannot be treated unfairly.
    used = np.flatnonzero(answers.truth.any(axis=0) | answers.decided.any(axis=0)).tolist() or [0]
    return {(rate, output): counter.tally(rate, output) for output in used for rate in rule.rates}


def _attribute(counter: Counter, tallies: Tallies, judge: Judge, advisory: bool) -> Attribute:
    partition, outputs = counter.partition, counter.answers.outputs
    names, sizes = partition.names, partition.totals()
    gaps = [
        judge.gap(rate, outputs[output], tally, names, len(partition.codes))
        for (rate, output), tally in tallies.items()
    ]
    gaps.sort(key=lambda gap: _urgency(gap, judge.tolerance))
    shown = list(dict.fromkeys(gap.output for gap in gaps))[:LISTED_OUTPUTS]
    gaps = [gap for gap in gaps if gap.output in shown]
    named = {name for gap in gaps for name in (*gap.extremes, *gap.concerned)}
    largest = set(np.argsort(-sizes, kind="stable")[:LISTED_GROUPS].tolist())
    listed = np.array([g for g, name in enumerate(names) if g in largest or name in named])
    evidence = np.min([tally.evidence for tally in tallies.values()], axis=0)
    return Attribute(
        name=partition.name,
        columns=partition.columns,
        advisory=advisory,
        verdict=gaps[0].verdict,
        gaps=gaps,
        groups=_groups(counter, listed, sorted(map(outputs.index, shown))),
        unlisted_groups=len(names) - len(listed),
        too_small=[names[group] for group in listed if evidence[group] < judge.min_rows],
        rows_needed=gaps[0].rows_needed,
    )


def _urgency(gap: Gap, tolerance: float) -> tuple[int, float]:
    severity = _SEVERITY.index(gap.verdict)
    if gap.verdict != "inconclusive" or gap.size is None:
        return severity, -(gap.size.value if gap.size else 0)
    # One gap that is shown to be outside settles the matter, while a pass waits for the last.
    rows = gap.rows_needed or 0
    return severity, -1 / rows - 1 if gap.size.value > tolerance else 1 / rows - 1


def _groups(counter: Counter, listed: np.ndarray, outputs: list[int]) -> list[Group]:
    partition, answers = counter.partition, counter.answers
    sizes = partition.totals()
    groups = [Group(name=partition.names[g], rows=sizes[g], rates=[]) for g in listed]
    for output in outputs:
        for rate in answers.rates:
            tally, about = counter.tally(rate, output), answers.outputs[output]
            limits = tally.limited(listed, RISK / len(sizes))
            for group, rows, value, low, high in zip(
                groups, tally.rows[listed], *limits, strict=True
            ):
                if rows and np.isfinite(low):
                    found = Rate(
                        name=rate, output=about, rows=rows, value=value, low=low, high=high
                    )
                    group.rates.append(found)
    return groups


def _worst(verdicts: Iterable[Outcome]) -> Outcome:
    return min(verdicts, key=_SEVERITY.index, default="not_applicable")

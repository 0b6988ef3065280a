"""Searches for slices on some of the rows, and keeps those that the others confirm."""

from collections.abc import Collection, Sequence

import numpy as np
import polars as pl
from scipy.special import ndtr

from fullcycle.analysis.slices.rules import matches
from fullcycle.analysis.slices.search import explained, propose, standardised, surprise
from fullcycle.reports.slices import Condition, Slice
from fullcycle.stats.intervals import POSITIVE, PROPORTION, interval, p_above_zero
from fullcycle.stats.measure import mean, ratio
from fullcycle.stats.multiple import benjamini_hochberg

FALSE_DISCOVERY_RATE = 0.05
# Picking a rule out of millions takes more evidence than confirming one.
SEARCHED, MOST_SEARCHED_ROWS = 0.65, 50_000
# With fewer groups than this, a slice is a claim about these groups' rows, not about new groups.
LEAST_UNITS = 60
# Slices that share more than this of their rows are one finding.
SAME = 0.6
# A slice with this share of its rows in another must be worse than it, with this p-value.
NESTED, CLEARLY_WORSE = 0.9, 0.001
EXAMPLES = 8


def weak_slices(
    rows: pl.DataFrame,
    errors: np.ndarray,
    most: int,
    units: np.ndarray | None = None,
    texts: Collection[str] = (),
    seed: int = 0,
) -> list[Slice]:
    """The slices with the most excess errors. Rows of one unit stay on one side."""
    units = np.arange(len(errors)) if units is None else np.unique(units, return_inverse=True)[1]
    if units.max(initial=0) < LEAST_UNITS:
        units = np.arange(len(errors))
    draws = np.random.default_rng(seed).permutation(units.max(initial=0) + 1)[units]
    searched = draws < draws.max(initial=0) * min(
        SEARCHED, MOST_SEARCHED_ROWS / max(len(errors), 1)
    )
    fresh = ~searched
    if not searched.any() or not np.ptp(errors[fresh]):
        return []
    rules = list(propose(rows.filter(searched), errors[searched], units[searched], most + 3, texts))
    members = [matches(rule, rows) for rule in rules]
    p_values = _p_values([inside[fresh] for inside in members], errors[fresh], units[fresh])
    confirmed = [
        (_describe(rule, inside, errors, fresh, units, p_value), inside)
        for rule, inside, p_value in zip(rules, members, p_values, strict=True)
        if p_value < FALSE_DISCOVERY_RATE
    ]
    distinct: list[tuple[Slice, np.ndarray]] = []
    for found, inside in sorted(confirmed, key=lambda pair: -pair[0].excess_errors):
        if not any(_same(inside, other, errors) for _, other in distinct):
            distinct.append((found, inside))
    return [found for found, _ in distinct[:most]]


def _same(inside: np.ndarray, other: np.ndarray, errors: np.ndarray) -> bool:
    """They mostly overlap, or one holds the other and this one tells nothing more."""
    shared = (inside & other).sum()
    if shared > NESTED * inside.sum() and shared <= SAME * other.sum():
        worse = ratio(errors * inside, inside) - ratio(errors * other, other)
        return p_above_zero(worse) > CLEARLY_WORSE
    adds_nothing = (errors[inside & ~other] - errors.mean()).sum() <= 0
    return shared > SAME * (other.sum() if adds_nothing else (inside | other).sum())


def _p_values(members: Sequence[np.ndarray], errors: np.ndarray, units: np.ndarray) -> np.ndarray:
    """A slice must be worse than average, and worse than the slices before it explain."""
    errors = standardised(errors, units)
    overall, found = mean(errors), []
    expected = np.full(len(errors), overall.value)
    for inside in members:
        deviance = surprise(errors[inside].sum(), expected[inside].sum(), errors.sum())
        above_average = p_above_zero(ratio(errors * inside, inside) - overall, units)
        found.append(max(ndtr(-np.sqrt(deviance)), above_average))
        expected = explained(expected, errors, inside)
    return benjamini_hochberg(np.array(found))


def _describe(
    rule: list[Condition],
    inside: np.ndarray,
    errors: np.ndarray,
    fresh: np.ndarray,
    units: np.ndarray,
    p_value: float,
) -> Slice:
    positions, confirming = np.flatnonzero(inside), inside & fresh
    bounds = PROPORTION if errors.max() <= 1 else POSITIVE
    return Slice(
        conditions=rule,
        columns=list(dict.fromkeys(condition.column for condition in rule)),
        rule=" and ".join(map(str, rule)),
        rows=len(positions),
        share=inside.mean(),
        error=errors[inside].mean(),
        other_error=errors[~inside].mean(),
        excess_errors=(errors[inside] - errors.mean()).sum(),
        confirmed_error=interval(mean(errors[confirming]), units[confirming], bounds),
        p_value=p_value,
        examples=positions[np.argsort(-errors[inside], kind="stable")[:EXAMPLES]].tolist(),
    )

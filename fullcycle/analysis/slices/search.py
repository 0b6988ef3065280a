"""A beam search for rules whose rows hold more errors than expected.

Each rule that is found raises what is expected of its rows, so the next must say something new.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import polars as pl
from scipy import sparse

from fullcycle.analysis.slices.bins import LEAST_ROWS, Bins, cut
from fullcycle.reports.slices import Condition

MOST_CONDITIONS = 3
BEAM = 16
# A rule that covers more of the rows than this points at nothing.
LARGEST_SHARE = 0.6
# Of more columns than this, only the most promising are combined.
MOST_COLUMNS = 80
# A rule may fall this far short of what luck could explain, since other rows will confirm it.
BENEFIT_OF_DOUBT = 3.0


def surprise(seen: np.ndarray, expected: np.ndarray, total: float) -> np.ndarray:
    """The Poisson deviance of `seen` errors out of `total`; zero unless they are too many."""
    tiny = total * 1e-9
    seen, expected = np.clip(seen, tiny, total - tiny), np.clip(expected, tiny, total - tiny)
    rest = total - seen
    deviance = seen * np.log(seen / expected) + rest * np.log(rest / (total - expected))
    return np.where(seen > expected, np.maximum(2 * deviance, 0), 0)


def standardised(errors: np.ndarray, units: np.ndarray) -> np.ndarray:
    """Scaled so that the variance of a total equals its mean, as `surprise` assumes."""
    deviations = errors - errors.mean()
    of_units = np.bincount(units, deviations)
    return errors * (errors.sum() / max(deviations @ deviations, of_units @ of_units))


def explained(expected: np.ndarray, errors: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """What to expect of each row, once the totals inside and outside a slice are known."""
    side = inside.astype(np.int64)
    ratios = np.bincount(side, errors) / np.maximum(np.bincount(side, expected), 1e-12)
    return expected * ratios[side]


def propose(
    rows: pl.DataFrame,
    errors: np.ndarray,
    units: np.ndarray,
    most: int,
    texts: Collection[str] = (),
) -> Iterator[list[Condition]]:
    columns = [bins for column in rows for bins in cut(column, texts)]
    if not columns or not np.ptp(errors):
        return
    errors = standardised(errors, units)
    if len(columns) > MOST_COLUMNS:
        promise = [_Search([each], errors).extend([()])[0].score for each in columns]
        columns = [columns[at] for at in np.sort(np.argsort(promise)[-MOST_COLUMNS:])]
    search = _Search(columns, errors)
    for _ in range(most):
        if (best := search.best()).score < -BENEFIT_OF_DOUBT:
            return
        rule = search.pruned(best.rule)
        yield [search.condition(each) for each in rule]
        search.expected = explained(search.expected, errors, search.inside(rule))


Rule = tuple[int, ...]


@dataclass(frozen=True)
class _Scored:
    rule: Rule
    score: float
    """Its surprise, less what the best of so many rules would get by luck."""


class _Search:
    """Conditions are numbered across all columns. A family is a condition and its variants."""

    def __init__(self, columns: Sequence[Bins], errors: np.ndarray) -> None:
        self.columns, self.errors = columns, errors
        self.expected = np.full(len(errors), errors.mean())
        self.offsets = np.cumsum([0, *(each.size for each in columns)])
        self.column = np.repeat(np.arange(len(columns)), [len(each.starts) for each in columns])
        self.starts = np.concatenate([each.starts for each in columns]) + self.offsets[self.column]
        self.stops = np.concatenate([each.stops for each in columns]) + self.offsets[self.column]
        self.luck = 2 * np.log(len(columns) * np.concatenate([each.choices for each in columns]))
        opens = np.concatenate([(np.arange(len(c.starts)) == 0) | (not c.ordered) for c in columns])
        self.family, self.family_starts = np.cumsum(opens) - 1, np.flatnonzero(opens)
        bins = np.concatenate([c.bins + at for c, at in zip(columns, self.offsets, strict=False)])
        members = np.concatenate([each.rows for each in columns])
        self.members = sparse.csr_array(
            (np.ones(len(bins), np.float32), (bins, members)), (self.offsets[-1], len(errors))
        )

    def best(self) -> _Scored:
        found = beam = self.extend([()])
        for _ in range(MOST_CONDITIONS - 1):
            beam = self.extend([each.rule for each in beam])
            found = found + beam
        # A bound that was chosen before the other conditions may no longer be the best.
        for size in range(2, MOST_CONDITIONS + 1):
            for _ in range(size):
                sized = [each for each in found if len(each.rule) == size] or found
                rule = max(sized, key=_score).rule
                found += self.extend([rule[:at] + rule[at + 1 :] for at in range(len(rule))])
        ranked = sorted(found, key=_score, reverse=True)
        narrow = (each for each in ranked if self.inside(each.rule).mean() <= LARGEST_SHARE)
        return next(narrow, _Scored((), -np.inf))

    def extend(self, rules: Sequence[Rule]) -> list[_Scored]:
        """The best ways to add one condition to one of the rules, no two of the same families."""
        scores = self._scores(rules)
        peaks = np.maximum.reduceat(scores, self.family_starts)
        found: dict[frozenset[int], _Scored] = {}
        for flat in np.argsort(-peaks, axis=None, kind="stable")[: BEAM * MOST_CONDITIONS]:
            family, parent = divmod(int(flat), len(rules))
            variants = np.flatnonzero(self.family == family)
            rule = (*rules[parent], int(variants[scores[variants, parent].argmax()]))
            families = frozenset(self.family[list(rule)].tolist())
            found.setdefault(families, _Scored(rule, peaks[family, parent]))
        return list(found.values())[:BEAM]

    def pruned(self, rule: Rule) -> Rule:
        """Without the conditions that only steer round the slices found before."""
        average = np.full(len(self.errors), self.errors.mean())
        for shorter in combinations(rule, len(rule) - 1):
            stronger = self._rate(shorter, average) > self._rate(rule, average)
            news = self._rate(shorter, self.expected) > 0
            if stronger and news and self.inside(shorter).mean() <= LARGEST_SHARE:
                return self.pruned(shorter)
        return rule

    def inside(self, rule: Rule) -> np.ndarray:
        met, ends = np.zeros(len(self.errors), dtype=np.int8), self.members.indptr
        for each in rule:
            met[self.members.indices[ends[self.starts[each]] : ends[self.stops[each]]]] += 1
        return met == len(rule)

    def condition(self, number: int) -> Condition:
        offset = self.offsets[column := int(self.column[number])]
        start, stop = int(self.starts[number] - offset), int(self.stops[number] - offset)
        return self.columns[column].condition(start, stop)

    def _rate(self, rule: Rule, expected: np.ndarray) -> float:
        inside = self.inside(rule)
        found = surprise(self.errors[inside].sum(), expected[inside].sum(), self.errors.sum())
        return found - self.luck[list(rule)].sum()

    def _scores(self, rules: Sequence[Rule]) -> np.ndarray:
        """Conditions by rules."""
        inside = np.column_stack([self.inside(rule) for rule in rules]).astype(np.float32)
        rows, seen, expected = (
            self._totals(inside * np.asarray(weights, np.float32).reshape(-1, 1))
            for weights in (1, self.errors, self.expected)
        )
        scores = surprise(seen, expected, self.errors.sum()) - self.luck[:, None]
        scores -= [self.luck[list(rule)].sum() for rule in rules]
        scores[(rows < LEAST_ROWS) | (seen <= rows * self.errors.mean())] = -np.inf
        for position, rule in enumerate(rules):
            scores[np.isin(self.family, self.family[list(rule)]), position] = -np.inf
        return scores

    def _totals(self, weights: np.ndarray) -> np.ndarray:
        running = np.zeros((self.offsets[-1] + 1, weights.shape[1]))
        np.cumsum(self.members @ weights, axis=0, dtype=np.float64, out=running[1:])
        return running[self.stops] - running[self.starts]


def _score(scored: _Scored) -> float:
    return scored.score

"""Races the learners on held-out rows and picks the candidate to ship."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from fullcycle.reports.train import RecipeTrial
from fullcycle.stats.intervals import interval
from fullcycle.training.entries import Candidate, Entry, Recipe
from fullcycle.training.fitting import fit_folds
from fullcycle.training.folds import Fold
from fullcycle.training.problem import Examples, Learner, Problem

# In standard errors of a paired difference: what counts as equal, and as out of the race.
EQUAL, HOPELESS = 1.0, 2.5
# A member with a smaller share of an average is not worth its latency.
LEAST_SHARE = 0.08
# With more dev rows than this, a loser stays in the race only if it is simpler than the leader.
FEW_DEV_ROWS = 500
# A recipe that removes this share of the loss is the better bet, even if dev rows are too few to
# prove it. They are fewest just where recipes help most.
LARGE_GAIN = 0.05


@dataclass
class Search:
    problem: Problem
    pool: Examples
    folds: Sequence[Fold]
    units: np.ndarray
    always_augment: bool = False
    screened: list[Candidate] = field(default_factory=list)
    """Every entry alone, judged on the dev rows."""
    finalists: list[Candidate] = field(default_factory=list)
    """Those that stayed in the race, and their average, judged on all held-out rows."""
    trials: list[RecipeTrial] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def run(self, learners: Sequence[Learner], recipes: Sequence[Recipe]) -> Candidate:
        """The first learner is the trivial baseline."""
        dev = self.folds[:1]
        entries = [Entry(learner) for learner in learners]
        fit_folds(entries, self.pool, dev)
        self.screened = self._each([entry for entry in entries if self._is_sound(entry)], dev)
        baseline, *rivals = self.screened
        entries = self._still_racing(rivals) if rivals else []
        if entries and recipes:
            entries = self._try_recipes(entries, recipes)
        self.finalists = self._each(baseline.entries + entries, self.folds)
        if len(team := self._team(entries, self.folds)) > 1:
            self.finalists.append(Candidate.judge(self.problem, self.pool, self.folds, team))
        best = min(self.finalists, key=_cost)
        equals = [each for each in self.finalists if self._lead(best, each) <= EQUAL]
        return min(equals, key=lambda each: (each.complexity, each.cost.value))

    def _is_sound(self, entry: Entry) -> bool:
        self.notes += [f"{entry.name}: {finding}" for finding in entry.models[0].findings]
        if not (finite := bool(np.isfinite(entry.raws[0]).all())):
            self.notes.append(f"{entry.name} is left out: its outputs are not finite numbers.")
        return finite

    def _each(self, entries: list[Entry], folds: Sequence[Fold]) -> list[Candidate]:
        fit_folds(entries, self.pool, folds)
        return [Candidate.judge(self.problem, self.pool, folds, [entry]) for entry in entries]

    def _still_racing(self, rivals: list[Candidate]) -> list[Entry]:
        """Those that could yet win, alone or in an average, with the leader first."""
        ranked = sorted(rivals, key=_cost)
        team = self._team([each.entries[0] for each in ranked], self.folds[:1])
        leader, unsure = ranked[0], len(self.folds[0].held) < FEW_DEV_ROWS
        return [
            each.entries[0]
            for each in ranked
            if each is leader
            or each.entries[0] in team
            or (
                self._lead(leader, each) <= HOPELESS
                and (unsure or each.complexity < leader.complexity)
            )
        ]

    def _try_recipes(self, entries: list[Entry], recipes: Sequence[Recipe]) -> list[Entry]:
        """Train the leader again with each recipe, and keep one only if it clearly gains."""
        augmented = [Entry(entries[0].learner, recipe) for recipe in recipes]
        plain, *tried = self._each([entries[0], *augmented], self.folds[:1])
        self.screened += tried
        best = min(tried, key=_cost)
        large = best.cost.value < plain.cost.value * (1 - LARGE_GAIN)
        kept = best if self.always_augment or large or self._lead(best, plain) > EQUAL else plain
        for recipe, each in zip(recipes, tried, strict=True):
            share = (plain.cost - each.cost) * (1 / (plain.cost.value or 1))
            gain = interval(share, self.units[plain.held])
            self.trials.append(RecipeTrial(name=recipe.name, gain=gain, kept=each is kept))
        return kept.entries + entries[1:]

    def _team(self, entries: list[Entry], folds: Sequence[Fold]) -> list[Entry]:
        if len(entries) < 2:
            return entries
        weights = Candidate.judge(self.problem, self.pool, folds, entries).blend.weights
        weights = weights * [entry.raws[0].std(axis=0).mean() for entry in entries]
        useful = weights > LEAST_SHARE * weights.sum()
        return [entry for entry, keep in zip(entries, useful, strict=True) if keep]

    def _lead(self, leader: Candidate, other: Candidate) -> float:
        """By how many standard errors `leader` is ahead."""
        gap = other.cost - leader.cost
        error, _ = gap.standard_error(self.units[leader.held])
        return gap.value / max(error, 1e-12)


def _cost(candidate: Candidate) -> float:
    return candidate.cost.value

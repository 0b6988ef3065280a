"""Finds a few columns from which a number can be worked out exactly."""

from itertools import combinations

import numpy as np
import polars as pl

Term = tuple[str, ...]

# Room for a result that was rounded, as a share of the target's spread.
_TOLERANCE = 1e-3
_MOST_COLUMNS = 5
_MOST_SEARCHED = 200
_MOST_MULTIPLIED = 20
_ROWS = 2_000
_SPARE_ROWS = 20


def exact_formula(numbers: pl.DataFrame, target: np.ndarray) -> list[str]:
    """The columns whose weighted sum, product or ratio is the target; none if there are none."""
    target = target[:_ROWS]
    terms: dict[Term, np.ndarray] = {
        (values.name,): values.head(_ROWS).fill_null(0).to_numpy()
        for values in numbers.get_columns()[:_MOST_SEARCHED]
    }
    attempts = [(terms, target)]
    # A product or a ratio is a sum of logarithms.
    if (above := target > 0).mean() > 0.5:
        logs = {term: np.log(x[above]) for term, x in terms.items() if (x[above] > 0).all()}
        attempts.append((logs, np.log(target[above])))
    if len(terms) <= _MOST_MULTIPLIED:
        products = {a + b: terms[a] * terms[b] for a, b in combinations(terms, 2)}
        attempts.append((terms | products, target))
    for candidates, truth in attempts:
        columns = {name for term in _needed(candidates, truth) for name in term}
        if 0 < len(columns) <= _MOST_COLUMNS:
            return [name for name in numbers.columns if name in columns]
    return []


def _needed(terms: dict[Term, np.ndarray], truth: np.ndarray) -> list[Term]:
    """If the terms give the truth exactly, a subset that still does and has none to spare."""
    terms = {term: (x - x.mean()) / x.std() for term, x in terms.items() if x.std() > 0}
    if not terms or len(truth) < len(terms) + _SPARE_ROWS or truth.std() == 0:
        return []
    matrix = np.column_stack(list(terms.values()))
    truth = (truth - truth.mean()) / truth.std()
    gram, pull = matrix.T @ matrix, matrix.T @ truth

    def is_exact(kept: list[int]) -> tuple[bool, np.ndarray]:
        weights = np.linalg.solve(gram[np.ix_(kept, kept)] + 1e-7 * np.eye(len(kept)), pull[kept])
        misses = truth - matrix[:, kept] @ weights
        # Against the bulk's spread: one huge value would make any other miss look small.
        spread = min(1.0, float(np.ptp(np.quantile(truth, [0.1, 0.9]))) or 1.0)
        return bool(misses.std() < _TOLERANCE * spread), weights

    kept = list(range(len(terms)))
    exact, weights = is_exact(kept)
    if not exact:
        return []
    for weakest in np.argsort(np.abs(weights)):
        if (fewer := [at for at in kept if at != weakest]) and is_exact(fewer)[0]:
            kept = fewer
    return [term for at, term in enumerate(terms) if at in kept]

"""Copies of the rows of rare classes."""

import numpy as np


def oversample(strata: np.ndarray, rare_share: float) -> np.ndarray:
    """Positions of the rows to repeat, lifting each rare class part of the way to the largest.

    Going all the way would teach a model a few rows by heart.
    """
    counts, rng = np.bincount(strata), np.random.default_rng(0)
    copies = [np.empty(0, dtype=np.int64)]
    for rare in np.flatnonzero((counts > 0) & (counts < rare_share * counts.max())):
        wanted = int(np.sqrt(counts[rare] * counts.max())) - counts[rare]
        copies.append(np.resize(rng.permutation(np.flatnonzero(strata == rare)), wanted))
    return np.concatenate(copies)

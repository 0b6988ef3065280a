"""Which rows each fit learns from, and which it is judged on."""

from dataclasses import dataclass

import numpy as np

MOST_FOLDS = 10


@dataclass(frozen=True)
class Fold:
    """Positions among the real rows of the pool."""

    fit: np.ndarray
    held: np.ndarray


def dev_fold(train_rows: int, dev_rows: int) -> Fold:
    return Fold(np.arange(train_rows), train_rows + np.arange(dev_rows))


def cross_validation(first: Fold, units: np.ndarray) -> list[Fold]:
    """The dev fold, then the training rows held out in parts of about its size.

    A part takes whole units, so duplicates and groups never straddle a fold.
    """
    distinct, unit = np.unique(units[first.fit], return_inverse=True)
    parts = min(round(len(first.fit) / len(first.held)), MOST_FOLDS - 1, len(distinct))
    everything = np.concatenate([first.fit, first.held])
    held = [first.fit[unit % parts == part] for part in range(parts)]
    return [first, *(Fold(np.setdiff1d(everything, rows), rows) for rows in held)]

"""Which rows each fit learns from, and which it is judged on."""

from dataclasses import dataclass

import numpy as np

from fullcycle.augmentation.parts import parts


@dataclass(frozen=True)
class Fold:
    """Positions among the real rows of the pool."""

    fit: np.ndarray
    held: np.ndarray


def dev_fold(train_rows: int, dev_rows: int) -> Fold:
    return Fold(np.arange(train_rows), train_rows + np.arange(dev_rows))


def cross_validation(first: Fold, units: np.ndarray) -> list[Fold]:
    """The dev fold, then each part of the training rows held out in turn."""
    everything = np.concatenate([first.fit, first.held])
    held = [first.fit[part] for part in parts(units[first.fit])]
    return [first, *(Fold(np.setdiff1d(everything, rows), rows) for rows in held)]

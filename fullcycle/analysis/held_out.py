"""What the chosen model made of the non-test rows. The diagnosis reads nothing else of it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np


@dataclass(frozen=True)
class HeldOut:
    """Positions count the train rows, then the dev rows."""

    positions: np.ndarray
    """The dev rows; under cross-validation, every train row after them."""
    scores: np.ndarray
    """From models that had not seen the row."""
    train_positions: np.ndarray
    """A sample of the train rows."""
    train_scores: np.ndarray
    """From the model that learnt from the train rows alone."""

    def write(self, path: Path) -> None:
        np.savez(path, **vars(self))

    @classmethod
    def read(cls, path: Path) -> Self:
        with np.load(path) as arrays:
            return cls(**arrays)

"""What the diagnosis needs of training, which it cannot import."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import polars as pl

from fullcycle.analysis.yardstick import Yardstick
from fullcycle.reports.curves import Role


@dataclass(frozen=True)
class Fit:
    """A model's scores on the judging rows, and on a sample of the rows it learnt from."""

    rows: int
    scores: np.ndarray
    train_positions: np.ndarray
    train_scores: np.ndarray

    def train_error(self, everything: Yardstick) -> float:
        return everything.take(self.train_positions).error(self.train_scores).value


@dataclass(frozen=True)
class Knob:
    role: Role
    setting: str
    values: list[Any]
    """From the least of its role to the most."""
    current: Any


@dataclass(frozen=True)
class Rival:
    name: str
    settings: dict[str, Any]
    """The change to params.yaml that would train it."""
    fit: Fit


@dataclass(frozen=True)
class Twin:
    """A model like the chosen one, which has not seen the dev rows."""

    score: Callable[[pl.DataFrame], np.ndarray]
    affordable_rows: int
    """How many rows it may be asked to score in all."""


class Refits(Protocol):
    """Trains the chosen model again. Positions count the train rows, then the dev rows."""

    @property
    def judging(self) -> np.ndarray:
        """The dev rows on which every fit is scored."""

    @property
    def sizes(self) -> list[int]:
        """The rows for each point of the learning curve. The last is all of them."""

    @property
    def trial_rows(self) -> int:
        """How many rows a trial of other settings may learn from."""

    @property
    def checking_rows(self) -> int:
        """How many rows the most promising trial may learn from."""

    def knobs(self) -> list[Knob]: ...

    def fit(self, rows: int, settings: Mapping[str, Any] = ...) -> Fit: ...

    def curve(self) -> list[Fit]:
        """A fit for each of the sizes."""

    def trials(self, changes: Sequence[Mapping[str, Any]]) -> list[Fit]:
        """Of an average, only the best member is tried."""

    def reference(self) -> Rival | None:
        """A strong model, unless training has already tried it."""

    def train_dev(self) -> tuple[np.ndarray, np.ndarray, Fit]:
        """Positions and scores of train rows that a fit was kept from, and that fit."""

    def twin(self, rows: int) -> Twin: ...

"""The rates by which groups are compared, and which of them each criterion is about."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from fullcycle.params.fairness import Criterion
from fullcycle.params.release import Audit
from fullcycle.tasks import Task
from fullcycle.tasks.links import IDENTITY

# From one output's truth and decisions: each row's part in the numerator and in the denominator.
Terms = Callable[[np.ndarray, np.ndarray], tuple[Any, Any]]

OF_CLASSES: dict[str, Terms] = {
    "label_rate": lambda truth, decided: (truth, 1),
    "selection_rate": lambda truth, decided: (decided, 1),
    "true_positive_rate": lambda truth, decided: (truth * decided, truth),
    "false_positive_rate": lambda truth, decided: ((1 - truth) * decided, 1 - truth),
    "false_negative_rate": lambda truth, decided: (truth * (1 - decided), truth),
    "precision": lambda truth, decided: (truth * decided, decided),
    "error_rate": lambda truth, decided: (np.abs(decided - truth), 1),
}
OF_NUMBERS: dict[str, Terms] = {
    "mean_absolute_error": lambda truth, decided: (np.abs(decided - truth), 1),
    "bias": lambda truth, decided: (decided - truth, 1),
    "standardised_bias": lambda truth, decided: ((decided - truth) / (truth.std() or 1), 1),
}
CALIBRATION = "calibration_error"
"""The mean probability minus the label rate."""

_COMPARED: dict[Criterion, tuple[str, ...]] = {
    "equalized_odds": ("true_positive_rate", "false_positive_rate"),
    "equal_opportunity": ("true_positive_rate",),
    "demographic_parity": ("selection_rate",),
    "four_fifths": ("selection_rate",),
    "predictive_parity": ("precision",),
}
FOUR_FIFTHS_TOLERANCE = 0.2


@dataclass(frozen=True)
class Answers:
    """What a model said of some rows. The matrices have a column for each output."""

    outputs: list[str]
    truth: np.ndarray
    decided: np.ndarray
    probabilities: np.ndarray | None = None
    are_numbers: bool = False

    @classmethod
    def of(cls, task: Task, truth: np.ndarray, scores: np.ndarray) -> Self:
        numbers = task.link is IDENTITY
        return cls(task.outputs, truth, task.decide(scores), None if numbers else scores, numbers)

    @cached_property
    def rates(self) -> list[str]:
        calibration = [] if self.probabilities is None else [CALIBRATION]
        return [*(OF_NUMBERS if self.are_numbers else OF_CLASSES), *calibration]

    def terms(self, rate: str, output: int) -> list[np.ndarray]:
        truth = self.truth[:, output].astype(np.float64)
        if self.probabilities is not None and rate == CALIBRATION:
            return [self.probabilities[:, output] - truth, np.ones(len(truth))]
        parts = (OF_CLASSES | OF_NUMBERS)[rate](truth, self.decided[:, output])
        return [part + np.zeros(len(truth)) for part in parts]


@dataclass(frozen=True)
class Rule:
    """A criterion, as it applies to some answers."""

    name: str
    rates: tuple[str, ...]
    relative: bool = False
    """Whether the gap is a share of the highest rate, and not a difference."""

    @classmethod
    def of(cls, criterion: Criterion, answers: Answers) -> Self:
        if answers.are_numbers:
            return cls("equal_bias", ("standardised_bias",))
        return cls(criterion, _COMPARED[criterion], criterion == "four_fifths")

    def tolerance(self, settings: Audit) -> float:
        return FOUR_FIFTHS_TOLERANCE if self.relative else settings.tolerance

    def gap(self, rates: np.ndarray) -> float:
        spread = float(np.ptp(rates))
        return spread / rates.max() if self.relative and spread else spread

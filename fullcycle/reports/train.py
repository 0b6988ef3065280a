"""What was tried, and what was chosen."""

from typing import ClassVar

from fullcycle.reports.base import Report
from fullcycle.stats.estimate import Estimate, figure
from fullcycle.storage import Record


class Curve(Record):
    """The loss after each epoch. It is None where it overflowed."""

    train: list[float | None]
    dev: list[float | None]


class RecipeTrial(Record):
    name: str
    gain: Estimate
    """The share of the dev loss that the recipe removed."""
    kept: bool


class Standing(Record):
    name: str
    members: list[str]
    train: float | None
    """The metric on rows that the model learnt from."""
    dev: float | None
    dev_loss: float
    fit_seconds: float
    size_bytes: int
    latency_ms: float
    chosen: bool
    curve: Curve | None = None


class TrainReport(Report):
    stage: ClassVar = "train"

    input: str
    task: str
    metric: str
    features: list[str]
    folds: int
    leaderboard: list[Standing]
    """The lowest dev loss first."""
    reason: str
    """Why the chosen model won."""
    thresholds: dict[str, float]
    augmentation: list[RecipeTrial]
    findings: list[str]

    @property
    def chosen(self) -> Standing:
        return next(standing for standing in self.leaderboard if standing.chosen)

    @property
    def headline(self) -> str:
        chosen = self.chosen
        name = f"an average of {', '.join(chosen.members)}" if chosen.members[1:] else chosen.name
        score = "" if chosen.dev is None else f", dev {self.metric} {figure(chosen.dev)}"
        return f"Chose {name} out of {len(self.leaderboard)} candidates{score}."

    @property
    def notes(self) -> list[str]:
        trials = [
            f"{'Kept' if each.kept else 'Dropped'} the recipe {each.name}: it changed the dev loss "
            f"by {(-each.gain).in_percent()}."
            for each in self.augmentation
        ]
        return self.findings + trials

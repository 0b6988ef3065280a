"""What `improve` tried. It is written after each trial, so that a stopped search can resume."""

from typing import Any

from fullcycle.stats.estimate import Estimate
from fullcycle.storage import Document, Record


class Remedy(Record):
    finding: str
    settings: dict[str, Any]
    """The change to params.yaml, by dotted names."""


class Trial(Remedy):
    experiment: str | None
    """Its name in `dvc exp show`. None if it failed."""
    gain: Estimate | None = None
    """The share of the best loss so far that it removed. The interval allows for every trial."""
    kept: bool = False
    failure: str | None = None


class ImproveReport(Document):
    inputs: str
    """A hash of the data, settings and code that the search started from."""
    start: str
    """The experiment with no change."""
    metric: str
    trials: list[Trial] = []
    start_score: float | None = None
    best_score: float | None = None
    """The metric on held-out rows. The search chose by them, so test rows have the last word."""
    for_people: list[str] = []
    """What no setting can do."""

    @property
    def winners(self) -> dict[str, Any]:
        return {key: value for t in self.trials if t.kept for key, value in t.settings.items()}

    @property
    def best(self) -> str:
        return [self.start, *(t.experiment for t in self.trials if t.kept and t.experiment)][-1]

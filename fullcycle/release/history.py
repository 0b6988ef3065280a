"""Which version is live, which is on trial, and who decided each change and why."""

from datetime import datetime
from typing import Literal

from fullcycle.storage import Document, Record

Action = Literal["promote", "rollback"]
Mode = Literal["canary", "shadow"]
BY_GATE = "Passed the gate."
"""How the reason starts for each promotion or trial that no person chose."""


class Event(Record):
    action: Action
    version: int
    """The version that is live from then on."""
    replaced: int | None
    reason: str
    by: str
    at: datetime


class Ending(Record):
    outcome: Literal["promoted", "withdrawn", "superseded"]
    reason: str
    by: str
    at: datetime


class Trial(Record):
    """A share of requests is scored by both versions. A canary answers them; a shadow does not."""

    version: int
    live: int
    mode: Mode
    share: float
    automatic: bool
    """Whether the monitor ends it once the labels decide."""
    reason: str
    by: str
    at: datetime
    ending: Ending | None = None


class History(Document):
    events: list[Event] = []
    trials: list[Trial] = []
    pruned: dict[str, int] = {}
    """The number of each deleted version, by its digest. A number always means one model."""

    @property
    def live(self) -> int | None:
        return self.events[-1].version if self.events else None

    @property
    def trial(self) -> Trial | None:
        return self.trials[-1] if self.trials and not self.trials[-1].ending else None

    @property
    def fallback(self) -> int | None:
        """Where a rollback leads: the last version to be live that was not itself rolled back."""
        earlier = (event.version for event in reversed(self.events))
        return next((v for v in earlier if v != self.live and not self.withdrew(v)), None)

    def withdrew(self, version: int) -> bool:
        """Whether the last thing to happen to this version was a rollback or a withdrawal."""
        happened = [
            (event.at, event.action == "rollback" and event.replaced == version)
            for event in self.events
            if version in (event.version, event.replaced)
        ]
        for trial in (each for each in self.trials if each.version == version):
            ending = trial.ending
            happened += [
                (ending.at, ending.outcome == "withdrawn") if ending else (trial.at, False)
            ]
        return max(happened)[1] if happened else False

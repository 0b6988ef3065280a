"""What the gate decided, and why."""

from typing import ClassVar, Literal

from fullcycle.reports.base import Outcome, Report
from fullcycle.stats.estimate import Estimate
from fullcycle.storage import Document, Record

CheckName = Literal["baseline", "floor", "leaks", "audit", "answers", "live", "groups"]


class Change(Record):
    """The candidate against the live model, on some rows that neither has seen."""

    where: str
    rows: int
    loss: Estimate
    """By what share of the live model's loss the candidate's is higher."""
    worse: bool = False
    """Whether it is clearly worse by more than the margin."""

    def __str__(self) -> str:
        return self.loss.in_percent()


class Check(Record):
    name: CheckName
    outcome: Outcome
    reason: str
    next_step: str | None = None
    """What to do about it. A check has one only if it holds the model back."""
    changes: list[Change] = []

    @property
    def holds(self) -> bool:
        return self.next_step is not None


class Verdict(Document):
    """The gate's latest word on one version. It is kept in that version's folder."""

    against: int | None
    """The version that was live at the time."""
    checks: list[Check]

    @property
    def passed(self) -> bool:
        return not any(check.holds for check in self.checks)

    @property
    def reasons(self) -> list[str]:
        if self.passed:
            return [check.reason for check in self.checks]
        return [check.reason for check in self.checks if check.holds]


class DeployReport(Report):
    stage: ClassVar = "deploy"

    decision: Literal["promoted", "held", "unchanged"]
    version: int | None
    """The version that is live after this decision."""
    candidate: int | None
    """The version under which the candidate is registered."""
    reasons: list[str]
    next_steps: list[str] = []
    checks: list[Check] = []
    on_trial: bool = False
    """Whether the candidate has passed, and waits for its trial on real traffic to end."""

    @property
    def headline(self) -> str:
        live = f"v{self.version} is live" if self.version else "no model is live"
        if self.on_trial:
            return f"v{self.candidate} is on trial; {live}."
        if self.decision == "held":
            return f"Held v{self.candidate} back; {live}."
        return f"{self.decision.capitalize()}: {live}."

    @property
    def notes(self) -> list[str]:
        if self.decision == "held" and not self.on_trial:
            holding = [f"{c.reason} {c.next_step}" for c in self.checks if c.holds]
            return holding + self.next_steps[-1:]
        return [] if self.candidate == self.version and not self.next_steps else self.reasons

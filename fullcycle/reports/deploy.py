"""What the gate decided, and why."""

from typing import ClassVar, Literal

from fullcycle.reports.base import Outcome, Report
from fullcycle.storage import Record


class Check(Record):
    name: str
    outcome: Outcome
    reason: str


class DeployReport(Report):
    stage: ClassVar = "deploy"

    decision: Literal["promoted", "held", "unchanged"]
    version: int | None
    """The version that is live after this decision."""
    candidate: int | None
    """The version under which the candidate is registered."""
    reasons: list[str]
    checks: list[Check] = []

    @property
    def headline(self) -> str:
        live = f"v{self.version} is live" if self.version else "no model is live"
        if self.decision == "held":
            return f"Held v{self.candidate} back; {live}."
        return f"{self.decision.capitalize()}: {live}."

    @property
    def notes(self) -> list[str]:
        return [] if self.decision == "promoted" else self.reasons

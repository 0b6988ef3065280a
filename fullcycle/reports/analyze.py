"""What is wrong with the model, and what to work on next."""

from typing import ClassVar, Literal

from fullcycle.reports.base import Report
from fullcycle.stats.estimate import Estimate, figure
from fullcycle.storage import Record

Verdict = Literal["high_bias", "high_variance", "both", "neither"]


class Slice(Record):
    columns: list[str]
    rule: str
    rows: int
    error: float
    excess_errors: float
    """How many more errors it holds than as many average rows would."""


class AnalyzeReport(Report):
    stage: ClassVar = "analyze"

    verdict: Verdict
    error_name: str
    baseline_error: float | None
    train_error: Estimate
    dev_error: Estimate
    slices: list[Slice]

    @property
    def headline(self) -> str:
        said = {"both": "High bias and high variance", "neither": "No clear bias or variance"}
        verdict = said.get(self.verdict, self.verdict.replace("_", " ").capitalize())
        train, dev = figure(self.train_error.value), figure(self.dev_error.value)
        return f"{verdict}: {self.error_name} {train} on train rows, {dev} on dev rows."

    @property
    def notes(self) -> list[str]:
        return [
            f"Look at rows where {s.rule}: {self.error_name} {figure(s.error)}."
            for s in self.slices[:1]
        ]

"""What is wrong with the model, and what to work on next.

An `error` is the project's metric as a distance from perfect, and a `gain` is a fall in it.
Slices alone count in `row_error_name`, which every row has.
"""

from typing import Any, ClassVar, Literal

from fullcycle.reports.base import Report
from fullcycle.reports.ceiling import Ceiling
from fullcycle.reports.curves import LearningCurve, ValidationCurve
from fullcycle.reports.mistakes import Confused, LabelReview, Tally
from fullcycle.reports.slices import Condition, Slice
from fullcycle.stats.estimate import Estimate, figure
from fullcycle.storage import Record

Verdict = Literal["high_bias", "high_variance", "both", "neither"]
StepKind = Literal[
    "stronger_model",
    "more_capacity",
    "less_capacity",
    "more_regularisation",
    "less_regularisation",
    "better_features",
    "more_data",
    "matching_data",
    "wrong_labels",
    "weak_slice",
    "confused_classes",
    "tagged_errors",
    "upstream_component",
]

_VERDICTS = {
    "high_bias": "High bias",
    "high_variance": "High variance",
    "both": "High bias and high variance",
    "neither": "No clear bias or variance",
}


class NextStep(Record):
    kind: StepKind
    action: str
    evidence: str
    gain: float
    """The most that it could gain."""
    basis: Literal["measured", "estimated", "ceiling"]
    """A ceiling is what a perfect fix would give. Such steps come after the others."""
    settings: dict[str, Any] = {}
    """The change to params.yaml, by dotted names, where the step is one."""
    conditions: list[Condition] = []
    """The rows to aim at, for a slice."""
    subjects: list[str] = []
    """The classes, tag or component that it is about."""


class Baseline(Record):
    error: Estimate
    estimated: bool
    """Whether it is only the best model seen. The best possible may be far better."""
    source: str
    """`scope.baseline`, or the name of that model."""


class Gap(Record):
    size: Estimate
    high: bool
    """Whether it is beyond noise, and large enough to matter."""


class Reliance(Record):
    columns: list[str]
    """One column, or neighbouring ones where there are too many to shuffle singly."""
    loss: Estimate
    """How much the error grows when they are shuffled."""


class AnalyzeReport(Report):
    stage: ClassVar = "analyze"

    verdict: Verdict
    metric: str
    error_name: str
    row_error_name: str
    rows: int
    """How many held-out rows were diagnosed."""
    baseline: Baseline
    train_error: Estimate
    train_dev_error: Estimate | None
    """On unseen rows from the training period or groups, if the split is by time or group."""
    dev_error: Estimate
    beats_trivial: bool
    """Whether the model is better, beyond noise, than the same answer for every row."""
    goal_error: float | None
    bias: Gap
    variance: Gap
    mismatch: Gap | None
    learning_curve: LearningCurve | None
    validation_curves: list[ValidationCurve]
    slices: list[Slice]
    confused: list[Confused]
    worst: list[int]
    """The rows with the highest loss, by their position in the source, from 0."""
    labels: LabelReview
    tags: Tally | None
    ceiling: Ceiling | None
    importance: list[Reliance]
    next_steps: list[NextStep]
    remarks: list[str]

    @property
    def headline(self) -> str:
        verdict = _VERDICTS[self.verdict]
        if self.mismatch and self.mismatch.high:
            verdict += ", and dev rows differ from train rows"
        errors = [self.train_error, self.dev_error, self.baseline.error]
        train, dev, baseline = (figure(each.value) for each in errors)
        against = "the best model seen has" if self.baseline.estimated else "the baseline is"
        return (
            f"{verdict}: {self.error_name} {train} on train rows and {dev} on held-out rows; "
            f"{against} {baseline}."
        )

    @property
    def notes(self) -> list[str]:
        steps = [
            f"{step.action} {step.evidence} Could gain up to {figure(step.gain)} in {self.metric}."
            for step in self.next_steps
        ]
        return steps + self.remarks

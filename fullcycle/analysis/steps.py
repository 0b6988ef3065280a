"""Turns the findings into next steps, the most promising first."""

import json
from collections.abc import Iterator

from fullcycle.analysis.upstream import MODEL
from fullcycle.reports.analyze import AnalyzeReport, NextStep, StepKind
from fullcycle.reports.curves import LearningCurve, Remedy, RowsNeeded
from fullcycle.stats.estimate import figure

# A step that could remove less than this share of the error is not worth a person's time.
WORTHWHILE = 0.02
MOST_STEPS, MOST_OF_A_KIND = 10, 3

_TUNINGS: dict[tuple[str | None, str], tuple[StepKind, str]] = {
    ("more", "capacity"): ("more_capacity", "Make the model larger"),
    ("less", "capacity"): ("less_capacity", "Make the model smaller"),
    ("more", "regularisation"): ("more_regularisation", "Regularise more"),
    ("less", "regularisation"): ("less_regularisation", "Regularise less"),
}


def next_steps(
    report: AnalyzeReport, stronger: Remedy | None, slice_gains: list[float]
) -> list[NextStep]:
    """What was measured or estimated comes before what only has a ceiling."""
    steps = [
        *_settings(report, stronger),
        *_more_data(report.learning_curve),
        *_gaps(report, stronger),
        *_mistakes(report),
        *_slices(report, slice_gains),
        *_components(report),
    ]
    dev = report.dev_error
    for step in steps:
        step.gain = min(step.gain, dev.value)
    # Nor is one whose gain would be lost in the noise of the held-out rows.
    least = max(WORTHWHILE * dev.value, (dev.high - dev.low) / 4)
    worthwhile = [step for step in steps if step.basis == "measured" or step.gain > least]
    return sorted(worthwhile, key=lambda step: (step.basis == "ceiling", -step.gain))[:MOST_STEPS]


def _settings(report: AnalyzeReport, stronger: Remedy | None) -> Iterator[NextStep]:
    remedies = [
        (_TUNINGS[c.better, c.role], c.remedy) for c in report.validation_curves if c.remedy
    ]
    if stronger:
        remedies.append((("stronger_model", "Use a stronger model"), stronger))
    for (kind, advice), remedy in remedies:
        changes = " and ".join(f"{key} to {json.dumps(v)}" for key, v in remedy.settings.items())
        yield NextStep(
            kind=kind,
            action=f"{advice}: set {changes}.",
            evidence=(
                f"Tried with {remedy.rows:,} train rows, it lowered the dev loss beyond noise and "
                f"gained {remedy.gain}."
            ),
            gain=remedy.gain.high,
            basis="measured",
            settings=remedy.settings,
        )


def _more_data(curve: LearningCurve | None) -> Iterator[NextStep]:
    if not (curve and curve.forecasts):
        return
    now, double, most = curve.points[-1], curve.forecasts[0], curve.forecasts[-1]
    if most.gain.value <= WORTHWHILE * now.dev_error.value:
        return
    action, gain = "Label more rows.", most.gain.high
    if curve.needed and curve.needed.likely:
        action = f"Label about {curve.needed.likely:,} more rows {_to_the_goal(curve.needed)}."
    yield NextStep(
        kind="more_data",
        action=action,
        evidence=(
            f"The learning curve forecasts a gain of {double.gain} with twice the {now.rows:,} "
            f"train rows, and {figure(most.gain.value)} with {most.times:g} times as many."
        ),
        gain=gain,
        basis="estimated",
    )


def _to_the_goal(needed: RowsNeeded) -> str:
    span = f"{needed.fewest:,} to {needed.most:,}" if needed.most else f"{needed.fewest:,} at least"
    hours = f", which is about {needed.hours:.3g} hours of labelling" if needed.hours else ""
    return f"({span}) to reach the goal{hours}"


def _gaps(report: AnalyzeReport, stronger: Remedy | None) -> Iterator[NextStep]:
    name, dev = report.error_name, figure(report.dev_error.value)
    if report.mismatch and report.mismatch.high and report.train_dev_error:
        yield NextStep(
            kind="matching_data",
            action="Train on rows more like the dev rows: newer ones, or from more groups.",
            evidence=(
                f"The {name} is {figure(report.train_dev_error.value)} on unseen rows like the "
                f"train rows, and {dev} on dev rows."
            ),
            gain=report.mismatch.size.value,
            basis="estimated",
        )
    if not (report.beats_trivial or stronger):
        yield NextStep(
            kind="better_features",
            action="Check the target, and find features that bear on it.",
            evidence="The model is no better than giving every row the same answer.",
            gain=report.dev_error.value,
            basis="ceiling",
        )
    elif report.bias.high and not (stronger and report.baseline.estimated):
        yield NextStep(
            kind="better_features",
            action="Give the model more to go on: new features, or another kind of model.",
            evidence=(
                f"Even on train rows the {name} is {figure(report.train_error.value)}, against a "
                f"baseline of {figure(report.baseline.error.value)}, so more rows will not do."
            ),
            gain=report.bias.size.value,
            basis="ceiling",
        )


def _mistakes(report: AnalyzeReport) -> Iterator[NextStep]:
    if labels := report.labels.suspects:
        yield NextStep(
            kind="wrong_labels",
            action="Review the suspect labels: run `fullcycle errors labels`.",
            evidence=f"{labels:,} of the {report.labels.checked:,} labels checked look wrong.",
            gain=report.labels.gain,
            basis="estimated",
        )
    if tally := report.tags:
        for tag in tally.tags[:MOST_OF_A_KIND]:
            yield NextStep(
                kind="tagged_errors",
                action=f'Work on the errors that you tagged "{tag.name}".',
                evidence=f"They are {tag.count:,} of the {tally.sampled:,} in the sample.",
                gain=tag.gain.value,
                basis="ceiling",
                subjects=[tag.name],
            )
    # With two classes, every error is one of the same two confusions.
    for pair in report.confused[:1] if len(report.confused) > 2 else []:
        classes = [name for name in (pair.actual, pair.predicted) if name is not None]
        how = "missed" if pair.predicted is None else "wrongly given"
        what = f"{classes[0]!r} is {f'taken for {classes[1]!r}' if classes[1:] else how}"
        yield NextStep(
            kind="confused_classes",
            action=f"Read the rows where {what}, and add examples or sharpen the definition.",
            evidence=f"They are {pair.share:.0%} of the errors ({pair.rows:,} rows).",
            gain=pair.gain,
            basis="ceiling",
            subjects=classes,
        )


def _slices(report: AnalyzeReport, gains: list[float]) -> Iterator[NextStep]:
    for found, gain in zip(report.slices[:MOST_OF_A_KIND], gains, strict=False):
        yield NextStep(
            kind="weak_slice",
            action=f"Find features or data for rows where {found.rule}.",
            evidence=(
                f"These {found.rows:,} rows ({found.share:.0%}) have {report.row_error_name} "
                f"{figure(found.error)}, against {figure(found.other_error)} elsewhere."
            ),
            gain=gain,
            basis="ceiling",
            conditions=found.conditions,
        )


def _components(report: AnalyzeReport) -> Iterator[NextStep]:
    for component in report.ceiling.components if report.ceiling else []:
        if component.name != MODEL and component.gain.low > 0:
            yield NextStep(
                kind="upstream_component",
                action=f"Improve the component that makes {component.name}.",
                evidence=f"With its true values the {report.metric} is {figure(component.score)}.",
                gain=component.gain.value,
                basis="measured",
                subjects=[component.name],
            )

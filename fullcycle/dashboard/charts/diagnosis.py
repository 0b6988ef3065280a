"""Charts of what is wrong with the model."""

from fullcycle.dashboard.charts.figures import (
    FROM_ZERO,
    MAIN,
    QUIET,
    SECOND,
    Chart,
    axis,
    height_of,
    line,
    named_axis,
    row_axis,
    rule,
    uncertain_line,
    whiskers,
)
from fullcycle.reports.analyze import AnalyzeReport, Gap
from fullcycle.reports.ceiling import Ceiling
from fullcycle.reports.curves import LearningCurve, ValidationCurve
from fullcycle.stats.estimate import figure


def errors(report: AnalyzeReport) -> Chart:
    levels = {
        "Best seen" if report.baseline.estimated else "Baseline": report.baseline.error,
        "Train": report.train_error,
        "Train-dev": report.train_dev_error,
        "Dev": report.dev_error,
    }
    known = {name: error for name, error in levels.items() if error}
    gaps = [
        _gap(next(iter(known)), "Train", "bias", report.bias),
        _gap("Train", "Held-out error", "variance", report.variance),
        *([_gap("Train-dev", "Dev", "mismatch", report.mismatch)] if report.mismatch else []),
    ]
    marks = whiskers(list(known), list(known.values()), as_bars=True)
    marks["marker"]["color"] = [QUIET, SECOND, *[MAIN] * (len(known) - 2)]
    return Chart(
        "Baseline, train and dev error",
        " ".join(gaps),
        axis(_sentence_case(report.error_name), **FROM_ZERO),
        row_axis("Measured on", list(known)),
        [marks],
        [] if report.goal_error is None else [rule("goal", x=report.goal_error)],
    )


def learning_curve(report: AnalyzeReport) -> Chart | None:
    if not (curve := report.learning_curve) or not (points := curve.points):
        return None
    rows = [each.rows for each in points]
    traces = uncertain_line("Dev", rows, [each.dev_error for each in points])
    traces.append(line("Train", rows, [each.train_error for each in points], SECOND, "dash", "x"))
    if curve.forecasts:
        ahead = [rows[-1], *(each.rows for each in curve.forecasts)]
        foreseen = [points[-1].dev_error, *(each.error for each in curve.forecasts)]
        traces += uncertain_line("Forecast", ahead, foreseen, MAIN, "dot", "circle-open")
        rows = rows + ahead[1:]
    return Chart(
        "Learning curve",
        _outlook(curve, report.error_name),
        axis("Training rows (log scale)", type="log", tickvals=rows, tickformat=".2~s"),
        axis(_sentence_case(report.error_name)),
        traces,
        [] if report.goal_error is None else [rule("goal", y=report.goal_error)],
    )


def validation_curve(curve: ValidationCurve, error_name: str) -> Chart:
    trials, places = curve.trials, range(len(curve.trials))
    names = [f"{t.value:.3g}" if isinstance(t.value, float) else str(t.value) for t in trials]
    says = f"Neither more nor less {curve.role} gains beyond noise."
    if curve.better:
        gain = f", by {curve.remedy.gain}" if curve.remedy else ""
        says = f"{curve.better.capitalize()} {curve.role} does better{gain}."
    return Chart(
        f"More or less {curve.role}",
        says,
        named_axis(curve.setting, names),
        axis(_sentence_case(error_name)),
        [
            *uncertain_line("Dev", places, [each.dev_error for each in trials]),
            line("Train", places, [each.train_error for each in trials], SECOND, "dash", "x"),
        ],
        [rule("now", x=place) for place in places if trials[place].current],
    )


def ceiling(found: Ceiling | None, metric: str) -> Chart | None:
    if not found or not found.components:
        return None
    names = [each.name for each in found.components]
    best = max(found.components, key=lambda each: each.gain.value)
    return Chart(
        "Ceiling of each component",
        f"The system scores {figure(found.score)}. A perfect “{best.name}” would gain the most: "
        f"{best.gain}.",
        axis(f"Gain in {metric} if it were perfect"),
        row_axis("Component", names),
        [whiskers(names, [each.gain for each in found.components], as_bars=True)],
        height=height_of(len(names)),
    )


def _gap(before: str, after: str, name: str, gap: Gap) -> str:
    apart = f"{figure(abs(gap.size.value))} {'above' if gap.size.value >= 0 else 'below'}"
    return f"{after} is {apart} {before.lower()}: {'high' if gap.high else 'no clear'} {name}."


def _outlook(curve: LearningCurve, error_name: str) -> str:
    if not curve.forecasts:
        return curve.declined or "There is no forecast."
    first, needed = curve.forecasts[0], curve.needed
    says = f"With {first.times:g} times the rows, the {error_name} would be {first.error}."
    if needed and needed.likely is None:
        return f"{says} More rows alone are unlikely to reach the goal."
    return f"{says} The goal needs about {needed.likely:,} more rows." if needed else says


def _sentence_case(words: str) -> str:
    return words.capitalize() if " " in words else words

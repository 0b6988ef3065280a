"""What the newest labels say against the live model."""

from collections.abc import Callable

import numpy as np

from fullcycle.analysis.evaluation import calibration
from fullcycle.analysis.fairness.audit import audit_model
from fullcycle.monitoring.alerts import Evidence
from fullcycle.monitoring.baseline import Subject
from fullcycle.monitoring.drift.stream import HORIZON
from fullcycle.monitoring.outcomes import Outcomes
from fullcycle.monitoring.performance import Change, Standard, spans
from fullcycle.reports.audit import AuditReport
from fullcycle.reports.monitor import Finding, Kind, Labelled
from fullcycle.stats.estimate import figure

# A needless retraining disturbs nobody and must pass the gate, so it takes less than an alert.
SIGN_RISK = 0.005
_RETRAIN = (
    "Retrain on the new labels: `fullcycle retrain` does it now, and `fullcycle up` by itself."
)


def judge_labels(subject: Subject, seen: Outcomes) -> tuple[Labelled | None, Evidence]:
    task, standard = subject.bundle.task, subject.baseline.standard
    if not (measured := seen.measured(task, standard.metric)):
        return None, Evidence()
    runs = {
        rows: Standard.of(task, standard.metric, seen.truth[-rows:], seen.scores[-rows:])
        for rows in spans(measured.labels)
    }
    falls = [each for rows, now in runs.items() for each in standard.falls(task, now, rows)]
    biases = [each for rows, now in runs.items() for each in standard.biases_of(task, now, rows)]
    audit, least = _audit(subject, seen), subject.workspace.params.monitor.min_harm
    signs = [
        *map(_say_fall, _shown(falls, least, SIGN_RISK)),
        *map(_say_bias, _shown(biases, 1.5 * least, SIGN_RISK)),
    ]
    labelled = Labelled(
        **dict(measured),
        calibration=calibration(seen.truth.ravel(), seen.scores.ravel()),
        fairness=audit.verdict if audit else "not_applicable",
        fairness_summary=audit.headline if audit else "No sensitive column is in the log.",
        unknown_classes=seen.unknown,
        sign_of_harm=signs[0] if signs else None,
    )
    return labelled, (
        _weigh(subject, "performance", falls, least, 2 * len(runs), _say_fall)
        + _weigh(subject, "calibration", biases, 1.5 * least, len(runs), _say_bias)
        + _unfairness(audit)
    )


def _weigh(
    subject: Subject,
    kind: Kind,
    changes: list[Change],
    least: float,
    tests: int,
    say: Callable[[Change], str],
) -> Evidence:
    """`changes` start with the shortest run. Harm that it no longer shows is over."""
    if not changes:
        return Evidence()
    if all(each.size < least / 2 for each in changes if each.rows <= max(changes[0].rows, 1000)):
        return Evidence(cleared=[(kind, None)])
    alpha = subject.workspace.params.monitor.performance_false_alarms / (HORIZON * tests)
    real = _shown(changes, least, alpha)
    return Evidence([Finding(kind=kind, change=say(each), advice=_RETRAIN) for each in real[:1]])


def _shown(changes: list[Change], least: float, alpha: float) -> list[Change]:
    return [each for each in changes if each.size >= least and each.p_value < alpha]


def _say_fall(fall: Change) -> str:
    return (
        f"The model's {fall.name} is {figure(fall.after)} on the newest {fall.rows:,} labels, "
        f"against {figure(fall.before)} on held-out rows."
    )


def _say_bias(bias: Change) -> str:
    return (
        f"Scores for {bias.name!r} are {figure(abs(bias.after))} too "
        f"{'low' if bias.after > 0 else 'high'} on average, on the newest {bias.rows:,} labels."
    )


def _audit(subject: Subject, seen: Outcomes) -> AuditReport | None:
    """Of the rows that were sent with their sensitive columns."""
    names = [name for name in subject.bundle.schema.sensitive if name in seen.rows.columns]
    groups = seen.rows.select(names)
    sent = np.any([each.is_not_null().to_numpy() for each in groups], axis=0)
    if not sent.any():
        return None
    settings = subject.workspace.params.audit
    return audit_model(
        subject.bundle.task, seen.truth[sent], seen.scores[sent], groups.filter(sent), settings
    )


def _unfairness(audit: AuditReport | None) -> Evidence:
    if audit is None:
        return Evidence()
    advice = "Look at the group's errors, and consider `train.fairness` or a rollback."
    judged = [each for each in audit.attributes if not each.advisory]
    return Evidence(
        [
            Finding(
                kind="fairness",
                column=each.name,
                change=f"On live traffic: {each.summary}",
                advice=advice,
            )
            for each in judged
            if each.verdict == "fail"
        ],
        [("fairness", each.name) for each in judged if each.verdict == "pass"],
    )

"""Compares a newly promoted version with the one it replaced, on the same labelled traffic."""

from fullcycle.monitoring.alerts import Evidence
from fullcycle.monitoring.baseline import Subject
from fullcycle.monitoring.log import LABEL
from fullcycle.monitoring.outcomes import Outcomes
from fullcycle.monitoring.performance import Level
from fullcycle.monitoring.trial import LEAST_LABELS
from fullcycle.release.registry import Registry
from fullcycle.reports.audit import AuditReport
from fullcycle.reports.monitor import Finding
from fullcycle.stats.estimate import figure

_ALPHA = 0.001


def compare_with_previous(subject: Subject, seen: Outcomes) -> Evidence:
    if not (previous := _rival(subject, seen)):
        return Evidence()
    rival, task, metric = previous.bundle, subject.bundle.task, subject.bundle.manifest.metric
    usable = rival.task.knows(seen.rows[LABEL])
    if (rows := seen.rows.filter(usable)).height < LEAST_LABELS:
        return Evidence()
    truth = rival.task.encode(rows[LABEL].to_frame(rival.task.targets[0]))
    old = rival.task.cost(metric, truth, rival.scores(rows))
    new = task.cost(metric, seen.truth[usable], seen.scores[usable])
    excess, params = Level.of(new - old), subject.workspace.params
    if excess.value <= 0:
        return Evidence(cleared=[("worse_than_previous", None)])
    sure = (
        excess.p_above(Level(value=params.deploy.margin * old.value, error=0, freedom=rows.height))
        < _ALPHA
    )
    change = (
        f"v{subject.version} is worse than v{previous.version} on the same {rows.height:,} "
        f"labelled predictions: its loss is {figure(new.value)} against {figure(old.value)}."
    )
    advice = "Go back with `fullcycle models rollback`; `fullcycle up` does it by itself."
    return Evidence([Finding(kind="worse_than_previous", change=change, advice=advice)] * sure)


def _rival(subject: Subject, seen: Outcomes) -> Subject | None:
    """The version that a rollback leads to, if it could take over."""
    history = Registry(subject.workspace.registry).history()
    if history.events[-1].action != "promote":
        return None
    if not (previous := Subject.if_kept(subject.workspace, history.fallback)):
        return None
    old, new = previous.bundle, subject.bundle
    comparable = (
        (old.task.targets, type(old.task)) == (new.task.targets, type(new.task))
        and {column.name for column in old.schema.features} <= set(seen.rows.columns)
        # Fairness may have been bought with accuracy on purpose.
        and AuditReport.kept_in(previous.folder).verdict != "fail"
    )
    return previous if comparable else None

"""One check of the logged traffic. It reads only what is new, and never retrains."""

from datetime import UTC, datetime
from functools import partial

from fullcycle import cluster
from fullcycle.errors import FullcycleError, require_known
from fullcycle.monitoring import alerts, webhook
from fullcycle.monitoring.baseline import Subject
from fullcycle.monitoring.breaches import check_contract
from fullcycle.monitoring.harm import judge_labels
from fullcycle.monitoring.history import History
from fullcycle.monitoring.labelling import most_useful
from fullcycle.monitoring.log import AT, ID, LABELLED_AT, PredictionLog
from fullcycle.monitoring.log.reading import labels_before, read_new
from fullcycle.monitoring.outcomes import measure_windows, newest_outcomes
from fullcycle.monitoring.performance import SPANS
from fullcycle.monitoring.policy import LastRetraining, Situation, decide
from fullcycle.monitoring.probation import compare_with_previous
from fullcycle.monitoring.progress import Progress
from fullcycle.monitoring.traffic import check_traffic
from fullcycle.monitoring.trial import review_trial
from fullcycle.monitoring.windows import recent_rows
from fullcycle.release.registry import Registry
from fullcycle.reports.monitor import MonitorReport
from fullcycle.reports.split import SplitReport
from fullcycle.storage import locked
from fullcycle.workspace import Workspace


def check(
    workspace: Workspace, now: datetime | None = None, scheduled: bool = False
) -> MonitorReport:
    """`scheduled` says that the retraining schedule asks, which is a cause for the plan."""
    log, now = PredictionLog.of(workspace), now or datetime.now(UTC)
    if not log.revision().predictions:
        return MonitorReport(version=Registry(workspace.registry).history().live)
    with (
        locked(workspace.cache / "monitor.lock"),
        History.of(workspace, create=True) as history,
        cluster.using(workspace.params.cluster),
    ):
        _notice_new_log(log, history)
        standing = review_trial(workspace)
        live = Subject.if_kept(workspace, Registry(workspace.registry).history().live)
        # Taken first, so that every label up to it is for a prediction that this check reads.
        labels = log.revision().labels
        for version in log.versions():
            subject = (
                live if live and live.version == version else Subject.if_kept(workspace, version)
            )
            if subject:
                _catch_up(subject, log, history, labels, is_live=subject is live)
        with history.transaction():
            raised = history.alerts(only_open=True)
            alerts.resolve(
                history, [a for a in raised if not live or a.version != live.version], now
            )
        report = (
            _report(live, log, history, now, scheduled) if live else MonitorReport(version=None)
        )
        report.remarks += [standing.summary] if standing else []
        report.remarks += _notify(workspace, history)
    return report


def _notice_new_log(log: PredictionLog, history: History) -> None:
    """A log that was replaced counts from 1 again. The old windows stay, but point into nothing."""
    query = "SELECT last FROM windows ORDER BY number DESC LIMIT 1"
    if any(last > log.revision().predictions for (last,) in history.query(query)):
        with history.transaction():
            history.query("UPDATE windows SET first = -1, last = -1")
            history.query("DELETE FROM state WHERE name NOT LIKE 'sent to %'")


def _catch_up(
    subject: Subject, log: PredictionLog, history: History, labels: int, is_live: bool
) -> None:
    version, progress = subject.version, Progress.of(history, subject.version)
    if read_new(log, version, progress.seen, limit=1).rows.height:
        features = subject.baseline.features.sources
        known = [
            *subject.baseline.reference.columns,
            *(c.name for c in subject.bundle.schema.columns),
        ]
        for name in subject.workspace.params.monitor.ignore if is_live else ():
            require_known(name, [*known, *features], "column", "monitor.ignore")
        check_traffic(subject, log, history, is_live)
        progress = Progress.of(history, version)
        if is_live and (rows := recent_rows(log, history, progress).rows).height:
            progress.breaches, evidence = check_contract(subject, rows)
            _record(history, progress, evidence, rows[AT][-1])
    measure_windows(subject, log, history, labels)
    progress = Progress.of(history, version)
    if is_live and progress.judged < progress.label_cursor:
        progress.judged = progress.label_cursor
        if seen := newest_outcomes(subject, log, SPANS[-1]):
            progress.labelled, evidence = judge_labels(subject, seen)
            if progress.labels - len(seen.truth) < subject.workspace.params.retrain.probation:
                evidence += compare_with_previous(subject, seen)
            if progress.labelled:
                _record(history, progress, evidence, seen.rows[LABELLED_AT].sort()[-1])


def _record(history: History, progress: Progress, evidence: alerts.Evidence, at: datetime) -> None:
    with history.transaction():
        alerts.record(history, progress.version, evidence, at)
        progress.save(history)


def _report(
    live: Subject, log: PredictionLog, history: History, now: datetime, scheduled: bool
) -> MonitorReport:
    progress, settings = Progress.of(history, live.version), live.workspace.params.retrain
    raised = history.alerts(only_open=True)
    last = LastRetraining.of(history)
    labels = log.revision().labels
    split = SplitReport.kept_in(live.folder)
    began = max((alert.opened for alert in raised), default=now)
    situation = Situation(
        alerts=raised,
        new_labels=labels - last.labels,
        learnt_rows=split.train + split.dev,
        last=last.at,
        now=now,
        sign_of_harm=progress.labelled.sign_of_harm if progress.labelled else None,
        last_was_in_vain=last.live == live.version,
        on_trial=Registry(live.workspace.registry).history().trial is not None,
        drift_is_labelled=progress.label_cursor - labels_before(log, live.version, began)
        >= settings.min_labels,
    )
    report = MonitorReport(
        version=live.version,
        labels=progress.labels,
        alerts=raised,
        labelled=progress.labelled,
        breaches=progress.breaches,
        plan=decide(situation, settings, scheduled),
    )
    if progress.newest:
        report.window = history.window(progress.newest)
        report.columns = history.columns(progress.newest)
        report.rows = progress.closed_rows + (0 if report.window.complete else report.window.rows)
        if (
            report.plan.action == "label"
            and (recent := recent_rows(log, history, progress)).rows.height
        ):
            report.plan.to_label = most_useful(live, log, recent)[ID].to_list()
    if progress.labelled and (unknown := progress.labelled.unknown_classes):
        report.remarks.append(
            f"{unknown:,} recent labels name a class that the model lacks, and are not measured."
        )
    return report


def _notify(workspace: Workspace, history: History) -> list[str]:
    url = workspace.params.monitor.webhook
    send = partial(webhook.post, url, workspace.home.name) if url else lambda notices: None
    try:
        alerts.deliver(history, "webhook", send)
    except FullcycleError as error:
        return [f"monitor.webhook was not told: {error}. The next check tries again."]
    return []

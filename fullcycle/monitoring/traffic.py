"""Checks new predictions, which needs no labels: drift, and the estimate of performance."""

from functools import partial

from pydantic_core import to_json

from fullcycle.cluster import spread
from fullcycle.monitoring.alerts import Evidence, Key, record
from fullcycle.monitoring.baseline import Subject
from fullcycle.monitoring.drift.reference import Tally
from fullcycle.monitoring.drift.stream import HORIZON, SPANS, Verdicts, judge
from fullcycle.monitoring.features import PREDICTION, SCORE
from fullcycle.monitoring.history import History
from fullcycle.monitoring.log import AT, POSITION, PredictionLog
from fullcycle.monitoring.progress import Progress
from fullcycle.monitoring.windows import Rows, cut
from fullcycle.reports.drift import JOINT, ColumnDrift, ranked
from fullcycle.reports.monitor import ASSUMPTION, Finding, Window
from fullcycle.stats.estimate import Estimate, figure

_ASK = "If the change is real, send labels with `fullcycle feedback` to see whether it does harm."
_ADVICE = {
    "values": f"Check the column's source. {_ASK}",
    "missing": "Check whether the system that sends it has broken.",
    "new": f"Check for a change of units, codes or spelling. {_ASK}",
    "joint": f"Check for a join or a form that has changed. {_ASK}",
}


def check_traffic(subject: Subject, log: PredictionLog, history: History, is_live: bool) -> None:
    """Each window is stored with its alerts and the cursor, so a check can stop anywhere."""
    version = subject.version
    progress = Progress.of(history, version)
    parts = cut(log, version, progress.closed, subject.workspace.params.monitor.window)
    for part, (tally, estimated) in spread(partial(_count, subject), parts):
        first, last = part.rows[POSITION][0], part.rows[POSITION][-1]
        query = """SELECT summary, tally FROM windows
            WHERE version = ? AND first BETWEEN 0 AND ? - 1 ORDER BY first DESC LIMIT ?"""
        earlier = history.query(query, version, first, SPANS[-1])[::-1]
        tallies = [*(Tally.model_validate_json(stored) for _, stored in earlier), tally]
        window, verdicts = _examine(subject, part, tallies, estimated)
        recent = [*(Window.model_validate_json(summary) for summary, _ in earlier[-2:]), window]
        unwatched = subject.baseline.reference.unwatched.items()
        columns = [
            *verdicts.newest.values(),
            *(ColumnDrift(column=n, status=s) for n, s in unwatched),
        ]
        with history.transaction():
            if progress.filling:
                window.number = progress.filling
                window.measured = history.window(progress.filling).measured
            else:
                [(window.number,)] = history.query(
                    "SELECT coalesce(max(number), 0) + 1 FROM windows"
                )
            stored = window.model_dump_json(), tally.model_dump_json(), to_json(ranked(columns))
            place = window.number, version, first, last, window.end.timestamp()
            history.query("REPLACE INTO windows VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *place, *stored)
            if is_live:
                evidence = _drift(subject, verdicts) + _expected_harm(subject, recent)
                record(history, version, evidence, window.end)
            progress.advance(window, last)
            progress.save(history)


def _count(subject: Subject, part: Rows) -> tuple[Tally, Estimate | None]:
    """All the work that reads a window's rows."""
    columns = subject.columns(part.rows, part.scores)
    return subject.baseline.reference.tally(columns), subject.estimate(columns, part.scores)


def _examine(
    subject: Subject, part: Rows, tallies: list[Tally], estimated: Estimate | None
) -> tuple[Window, Verdicts]:
    settings, baseline = subject.workspace.params.monitor, subject.baseline
    verdicts = judge(baseline.reference, tallies, settings.drift_false_alarms, settings.min_shift)
    for name, each in verdicts.newest.items():
        each.importance = baseline.importance.get(name)
    times = part.rows[AT].sort()
    window = Window(
        version=subject.version,
        start=times[0],
        end=times[-1],
        rows=part.size,
        complete=part.complete,
        metric=baseline.standard.metric,
        reference=baseline.standard.score.value if baseline.standard.score else None,
        estimated=estimated,
        shifts={name: round(each.shift, 4) for name, each in verdicts.newest.items()},
        drifted=[name for name, each in verdicts.newest.items() if each.status == "drifted"],
    )
    return window, verdicts


def _drift(subject: Subject, verdicts: Verdicts) -> Evidence:
    """One alert for each of the user's columns, however many summaries it has."""
    sources, ignored = subject.baseline.features.sources, subject.workspace.params.monitor.ignore

    def key(name: str) -> Key:
        if name in (PREDICTION, SCORE):
            return "prediction_drift", None
        return ("joint_drift", None) if name == JOINT else ("drift", sources.get(name, name))

    found = {}
    for name, alarm in sorted(
        verdicts.alarms.items(), key=lambda each: (each[0] != SCORE, each[1].shift)
    ):
        kind, column = key(name)
        if column in ignored or name in ignored:
            continue
        who = (
            f"The model's {name.strip('()')} has" if kind == "prediction_drift" else f"{name!r} has"
        )
        found[kind, column] = Finding(
            kind=kind,
            column=column,
            change=f"The columns {alarm.change}."
            if name == JOINT
            else f"{who} drifted: {alarm.change}.",
            advice=_ASK if kind == "prediction_drift" else _ADVICE[alarm.aspect or "values"],
            importance=subject.baseline.importance.get(name),
        )
    uneasy = {key(name) for name in verdicts.newest.keys() - verdicts.calm}
    cleared = [
        each
        for each in {*map(key, [JOINT, *verdicts.newest])}
        if each not in uneasy or each[1] in ignored
    ]
    return Evidence(list(found.values()), cleared)


def _expected_harm(subject: Subject, recent: list[Window]) -> Evidence:
    settings, standard = subject.workspace.params.monitor, subject.baseline.standard
    falls = [
        standard.expected_fall(
            subject.bundle.task,
            [window.estimated for window in recent[-span:] if window.estimated],
            sum(window.rows for window in recent[-span:]),
        )
        for span in (1, 3)
    ]
    alpha = settings.performance_false_alarms / (HORIZON * len(falls))
    for fall in filter(None, falls):
        if fall.size >= settings.min_harm and fall.p_value < alpha:
            change = (
                f"The {fall.name} of the newest {fall.rows:,} predictions is estimated at "
                f"{figure(fall.after)}, against {figure(fall.before)} on held-out rows."
            )
            advice = f"Send labels with `fullcycle feedback` to confirm the estimate. {ASSUMPTION}"
            return Evidence([Finding(kind="estimated_performance", change=change, advice=advice)])
    over = all(fall.size < settings.min_harm / 2 for fall in filter(None, falls))
    return Evidence(cleared=[("estimated_performance", None)] if over else [])

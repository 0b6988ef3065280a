"""Plays the script three ways: never retraining, by the policy, and retraining at every step."""

from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from fullcycle.bundle import Bundle
from fullcycle.data.traffic import ANSWERED
from fullcycle.errors import FullcycleError
from fullcycle.flows.replay.copy import copy_project
from fullcycle.flows.replay.played import Played
from fullcycle.flows.replay.script import Script
from fullcycle.monitoring.check import check
from fullcycle.monitoring.history import History
from fullcycle.monitoring.log import PredictionLog
from fullcycle.monitoring.log.labels import add_labels
from fullcycle.monitoring.log.writing import append
from fullcycle.monitoring.retraining import roll_back, snapshot_terms, take_snapshot
from fullcycle.release.loading import load
from fullcycle.release.registry import Registry
from fullcycle.reports.deploy import DeployReport
from fullcycle.reports.replay import ReplayReport
from fullcycle.schema.columns import ROW
from fullcycle.stages.graph import STAGES
from fullcycle.stages.runner import run_stage
from fullcycle.workspace import Workspace

Say = Callable[[str], None]
_TO_TRAIN, _TO_DEPLOY = (STAGES[: STAGES.index(last) + 1] for last in ("train", "deploy"))


def replay(
    original: Workspace, script: Script, folder: Path, delay: int, always: bool, say: Say
) -> ReplayReport:
    """A step's labels arrive `delay` steps after it."""
    copy = copy_project(original, folder, script)
    say("Training the first model.")
    first = _first_model(copy, script.times[0], say)
    played = {"never": Played(first), "policy": _by_policy(copy, script, delay, Played(first), say)}
    played["never"].answer(first, script.rows)
    if always:
        with TemporaryDirectory() as scratch:
            other = copy_project(original, Path(scratch), script)
            played["always"] = _always(other, script, delay, Played(first), say)
    with History.of(copy) as history:
        alerts = len(history.alerts(most=-1))
    report = ReplayReport(
        folder=str(folder),
        metric=first.manifest.metric,
        higher_is_better=first.task.metric(first.manifest.metric).higher_is_better,
        rows=script.rows.height,
        steps=len(script.ends),
        label_delay=delay,
        alerts=alerts,
        rollbacks=sum(e.action == "rollback" for e in Registry(copy.registry).history().events),
        strategies={
            n: each.result(script.rows[first.task.targets[0]]) for n, each in played.items()
        },
    )
    report.write(copy.reports / "replay.json")
    return report


def _first_model(copy: Workspace, at: datetime, say: Say) -> Bundle:
    registry = Registry(copy.registry)
    for stage in _TO_DEPLOY:
        run_stage(copy, stage)
    if not registry.history().live:
        say(f"The gate would hold it back: {DeployReport.load(copy).reasons[0]}")
        registry.make_live(1, "promote", "A replay needs a first model, whatever the gate says.")
    _backdate(registry, at)
    return load(copy.root)


def _by_policy(copy: Workspace, script: Script, delay: int, played: Played, say: Say) -> Played:
    log, registry, schema = PredictionLog.of(copy), Registry(copy.registry), script.schema
    sent = [
        c.name
        for c in schema.columns
        if c.name in script.rows and c.name not in schema.task.targets
    ]
    waiting, told = [], set()
    for number, step in enumerate(script.steps(), start=1):
        rows, times, live = script.rows[step], script.times[step], registry.live()
        scores, now = played.answer(load(copy.root), rows), times[-1]
        ids = append(log, live, rows.select(sent), scores, at=times)
        waiting.append((ids.to_series(), rows[schema.task.targets[0]]))
        if len(waiting) > delay:
            add_labels(log, *waiting.pop(0), at=now)
        report = check(copy, now)
        news = [alert.change for alert in report.alerts if alert.id not in told][:1]
        told |= {alert.id for alert in report.alerts}
        if report.plan.action == "roll_back":
            roll_back(copy, report)
            news.append(f"Rolled back to v{registry.live()}.")
        elif report.plan.action == "retrain" and number < len(script.ends):
            take_snapshot(copy, now, script.source_rows)
            news.append(f"Retrained. {_run(copy, _TO_DEPLOY) or _decision(copy)}")
            played.retrains += 1
            played.released += registry.live() != live
        if registry.live() != live:
            _backdate(registry, now)
        say(" ".join([f"Step {number} of {len(script.ends)}.", *news]))
    for stage in STAGES[len(_TO_DEPLOY) :]:
        _run(copy, [stage])
    return played


def _always(copy: Workspace, script: Script, delay: int, played: Played, say: Say) -> Played:
    """Every model is used, with no gate."""
    bundle, steps = played.first, list(script.steps())
    history = script.rows.drop(ROW, strict=False).with_row_index(ROW, 1)
    history = history.hstack([script.times.dt.replace_time_zone(None).alias(ANSWERED)])
    for number, step in enumerate(steps):
        if number > delay:
            labelled = steps[number - delay - 1]
            terms = snapshot_terms(copy, labelled.stop - labelled.start, script.source_rows)
            terms.save(copy.labelled_traffic, history[: labelled.stop])
            trouble = _run(copy, _TO_TRAIN)
            bundle = bundle if trouble else Bundle.load(copy.candidate)
            played.retrains += 1
            played.released += not trouble
            say(f"Always retraining: step {number + 1} of {len(steps)}. {trouble or ''}".strip())
        played.answer(bundle, script.rows[step])
    return played


def _run(copy: Workspace, stages: Sequence[str]) -> str | None:
    """Why the run stopped, if it did. The live model then goes on answering, as it would."""
    try:
        for stage in stages:
            run_stage(copy, stage)
    except FullcycleError as error:
        return f"The run stopped: {error}"
    return None


def _decision(copy: Workspace) -> str:
    decided = DeployReport.load(copy)
    return " ".join(
        [decided.headline, *(decided.reasons[:1] if decided.decision == "held" else [])]
    )


def _backdate(registry: Registry, at: datetime) -> None:
    """Put the newest release on the replay's clock."""
    history = registry.history()
    history.events[-1].at = at
    history.write(registry.root / "history.json")

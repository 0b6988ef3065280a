"""The steps that act on a plan: the snapshot of labelled traffic, and the rollback."""

from collections.abc import Iterator
from datetime import datetime

import polars as pl

from fullcycle.data.traffic import ANSWERED, Snapshot
from fullcycle.errors import FullcycleError
from fullcycle.monitoring.baseline import Subject
from fullcycle.monitoring.history import History
from fullcycle.monitoring.log import AT, LABEL, POSITION, PredictionLog
from fullcycle.monitoring.log.reading import read_labelled
from fullcycle.monitoring.policy import LastRetraining
from fullcycle.release.registry import Registry
from fullcycle.reports.monitor import MonitorReport
from fullcycle.schema.columns import ROW
from fullcycle.workspace import Workspace

LEAST_LABELS = 20
# Enough for the gate to judge by, while most of what is new is learnt from.
_HELD_OUT_SHARE, _HELD_OUT_ROWS = 0.25, (200, 5000)


def take_snapshot(workspace: Workspace, now: datetime, source_rows: int | None = None) -> int:
    """Write every labelled prediction in the log as training data. Returns how many there are.

    It starts afresh each time, so rows that were erased from the log leave it too.
    """
    log, live = PredictionLog.of(workspace), Registry(workspace.registry).live()
    labels, schema = log.revision().labels, Subject(workspace, live).bundle.schema
    parts = list(_labelled(log))
    if (count := sum(part.height for part in parts)) < LEAST_LABELS:
        raise FullcycleError(
            f"The log has {count} labelled predictions, and retraining needs {LEAST_LABELS}. "
            "Send labels with `fullcycle feedback`."
        )
    logged = pl.concat(parts, how="diagonal_relaxed").unique(POSITION, keep="last").sort(POSITION)
    rows = pl.DataFrame(
        [
            *(
                logged[c.name]
                for c in schema.columns
                if c.name in logged and c.name not in schema.task.targets
            ),
            logged[LABEL].alias(schema.task.targets[0]),
            logged[POSITION].alias(ROW),
            logged[AT].dt.replace_time_zone(None).alias(ANSWERED),
        ]
    )
    with History.of(workspace, create=True) as history:
        last = LastRetraining.of(history)
        new = min(labels - last.labels or last.held_out * 2, rows.height)
        terms = snapshot_terms(workspace, new, source_rows)
        terms.save(workspace.labelled_traffic, rows)
        LastRetraining(at=now, labels=labels, held_out=terms.held_out, live=live).save(history)
    return rows.height


def snapshot_terms(workspace: Workspace, new: int, source_rows: int | None) -> Snapshot:
    """Only new rows are held out, since the live model has seen the others."""
    recent, (least, most) = workspace.params.retrain.recent_rows, _HELD_OUT_ROWS
    new = min(new, recent or new)
    held_out = min(max(round(new * _HELD_OUT_SHARE), least), most, max(new, LEAST_LABELS) // 2)
    return Snapshot(held_out=held_out, recent_rows=recent, source_rows=source_rows)


def roll_back(workspace: Workspace, report: MonitorReport) -> None:
    """Unless another version has gone live since the report."""
    registry = Registry(workspace.registry)
    with registry.changing():
        if registry.history().live == report.version:
            registry.roll_back(report.plan.reason)


def _labelled(log: PredictionLog) -> Iterator[pl.DataFrame]:
    for version in log.versions():
        cursor = 0
        while (read := read_labelled(log, version, cursor)).rows.height:
            cursor = read.cursor
            yield read.rows

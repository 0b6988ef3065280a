"""Sends a project's live model some traffic, as the server would."""

import polars as pl

from fullcycle import load
from fullcycle.monitoring.log import PredictionLog
from fullcycle.monitoring.log.labels import add_labels
from fullcycle.monitoring.log.writing import append
from fullcycle.release.registry import Registry
from fullcycle.schema.conform import conform, labels_in

FLIPPED = pl.col("churned").replace({"yes": "no", "no": "yes"})


def send(project, rows, labelled=False, at=None):
    """Returns a function that sends the rows' labels."""
    bundle, log = load(project.root), PredictionLog.of(project.workspace)
    logged = [
        c for c in bundle.schema.columns if not c.left_out or c.name in bundle.schema.sensitive
    ]
    typed = conform(rows, bundle.schema, logged)
    ids = append(
        log, Registry(project.workspace.registry).live(), typed, bundle.scores(typed), at=at
    )

    def label():
        add_labels(log, ids.to_series(), labels_in(rows, bundle.schema))

    if labelled:
        label()
    return label


def kinds(report):
    return {(alert.kind, alert.column) for alert in report.alerts}

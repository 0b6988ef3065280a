"""Compares the newest logged predictions with the live model's training data."""

import numpy as np
import polars as pl
from scipy.special import chdtrc

from fullcycle.analysis.bands import bands
from fullcycle.bundle import MANIFEST, Manifest
from fullcycle.monitoring.log import PredictionLog
from fullcycle.monitoring.log.reading import read_new
from fullcycle.release.evidence import REFERENCE
from fullcycle.release.registry import Registry
from fullcycle.reports.monitor import Alert, MonitorReport
from fullcycle.schema.conform import conform
from fullcycle.workspace import Workspace


def run(workspace: Workspace) -> MonitorReport:
    registry = Registry(workspace.registry)
    live = None if workspace.in_experiment else registry.history().live
    log = PredictionLog.of(workspace)
    after = max(0, log.revision().predictions - workspace.params.monitor.window)
    logged = read_new(log, live or 0, after).rows
    if not live or logged.is_empty():
        return MonitorReport(version=live, rows=0)
    manifest = Manifest.read(registry.bundle(live) / MANIFEST)
    current = conform(logged, manifest.data, manifest.data.features)
    reference = pl.read_parquet(registry.folder(live) / REFERENCE)
    both = pl.concat([manifest.input.summarise(reference), manifest.input.summarise(current)])
    alerts = []
    for column in both:
        band = np.unique(bands(column).to_numpy(), return_inverse=True)[1]
        counts = np.array(
            [np.bincount(b, minlength=band.max() + 1) for b in np.split(band, [reference.height])]
        )
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
        if chdtrc(band.max(), ((counts - expected) ** 2 / expected).sum()) < 0.01 / both.width:
            alerts.append(
                Alert(kind="drift", column=column.name, message=f"{column.name} has drifted.")
            )
    return MonitorReport(version=live, rows=len(logged), alerts=alerts)

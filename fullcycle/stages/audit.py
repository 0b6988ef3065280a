"""Compares the sensitive groups on the test rows."""

import numpy as np
import polars as pl

from fullcycle.analysis.bands import bands
from fullcycle.bundle import MANIFEST, Manifest
from fullcycle.reports.audit import AuditReport, Group
from fullcycle.reports.base import Outcome
from fullcycle.stats.intervals import interval
from fullcycle.stats.measure import mean
from fullcycle.workspace import Workspace


def run(workspace: Workspace) -> AuditReport:
    schema, tolerance = (
        Manifest.read(workspace.candidate / MANIFEST).data,
        workspace.params.audit.tolerance,
    )
    rows = pl.read_parquet(workspace.split("test"))
    errors = schema.task.errors(schema.task.encode(rows), np.load(workspace.test_scores))
    groups, least, most = [], 0.0, 0.0
    for attribute in schema.sensitive:
        banded, found = bands(rows[attribute]), []
        for name in banded.unique().sort():
            own = errors[(banded == name).to_numpy()]
            found.append(
                Group(attribute=attribute, name=name, rows=len(own), error=interval(mean(own)))
            )
        lows, highs = [g.error.low for g in found], [g.error.high for g in found]
        least, most = max(least, max(lows) - min(highs)), max(most, max(highs) - min(lows))
        groups += found
    verdict: Outcome = (
        "fail" if least > tolerance else "inconclusive" if most > tolerance else "pass"
    )
    return AuditReport(
        verdict=verdict if groups else "not_applicable", tolerance=tolerance, groups=groups
    )

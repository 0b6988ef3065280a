"""Compares the sensitive groups on the test rows, and looks at who is in the training data."""

import numpy as np
import polars as pl

from fullcycle.analysis.fairness.audit import audit_model
from fullcycle.analysis.fairness.data import likely_sensitive, presence, proxies
from fullcycle.analysis.fairness.groups import Partition, fit_groupings
from fullcycle.bundle import MANIFEST, Manifest
from fullcycle.reports.audit import AuditReport, DataAudit
from fullcycle.schema.columns import UNIT
from fullcycle.schema.grouping import Grouping
from fullcycle.workspace import Workspace

# Proxies are sought in a sample of this many of the input's batches, which are small for media.
PROXY_BATCHES, MOST_PROXY_ROWS = 2, 20_000


def run(workspace: Workspace) -> AuditReport:
    manifest, settings = Manifest.read(workspace.candidate / MANIFEST), workspace.params.audit
    schema, test = manifest.data, pl.read_parquet(workspace.split("test"))
    learnt = pl.read_parquet([workspace.split("train"), workspace.split("dev")])
    groupings = fit_groupings(learnt[schema.sensitive], settings.bands)
    truth, scores = schema.task.encode(test), np.load(workspace.test_scores)
    report = audit_model(
        schema.task, truth, scores, test, settings, test[UNIT].to_numpy(), groupings
    )
    if not groupings:
        others = (c.name for c in schema.columns if c.name not in schema.task.targets)
        return report.model_copy(update={"likely_sensitive": likely_sensitive(others)})
    report.data = _audit_data(manifest, learnt, groupings)
    return report


def _audit_data(
    manifest: Manifest, learnt: pl.DataFrame, groupings: list[Grouping]
) -> list[DataAudit]:
    task, inputs = manifest.data.task, [column.name for column in manifest.data.features]
    most = min(PROXY_BATCHES * manifest.input.batch_rows, MOST_PROXY_ROWS)
    sample = learnt.sample(min(most, learnt.height), seed=0)
    features, truth = manifest.input.summarise(sample), task.encode(learnt)
    return [
        DataAudit(
            attribute=grouping.column,
            is_input=grouping.column in inputs,
            groups=presence(Partition.of(grouping, learnt), task.outputs, truth),
            proxies=proxies(Partition.of(grouping, sample), features),
        )
        for grouping in groupings
    ]

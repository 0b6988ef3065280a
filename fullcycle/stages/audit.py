"""Compares the sensitive groups on the test rows, and looks at who is in the training data."""

from importlib import import_module

import numpy as np
import polars as pl

from fullcycle.analysis.fairness.audit import audit_model
from fullcycle.analysis.fairness.data import likely_sensitive, presence, proxies
from fullcycle.analysis.fairness.groups import Partition, fit_groupings
from fullcycle.analysis.held_out import HeldOut
from fullcycle.bundle import Bundle, Manifest
from fullcycle.data.artifacts import pick_learnt, read_learnt, read_rows
from fullcycle.data.traffic import has_groups
from fullcycle.params.fairness import Fairness, Parity
from fullcycle.reports.audit import AuditReport, DataAudit, Remedy
from fullcycle.schema.columns import UNIT
from fullcycle.schema.grouping import Grouping
from fullcycle.workspace import Workspace

# Proxies are sought in a sample of this many of the input's batches, which are small for media.
PROXY_BATCHES, MOST_PROXY_ROWS = 2, 20_000


def run(workspace: Workspace) -> AuditReport:
    manifest = Bundle.load(workspace.candidate, workspace.cache).manifest
    settings = workspace.params.audit
    schema, test = manifest.data, read_rows(workspace.split("test"))
    # Few columns, since `analyze` may be holding them all at the same time.
    learnt = read_learnt(workspace, list(dict.fromkeys([*schema.sensitive, *schema.task.targets])))
    groupings = fit_groupings(learnt.select(schema.sensitive), settings.bands)
    audited = has_groups(workspace, test, schema.sensitive)
    test, scores = test.filter(audited), np.load(workspace.test_scores)[audited]
    report = audit_model(
        schema.task,
        schema.task.encode(test),
        scores,
        test,
        settings,
        test[UNIT].to_numpy(),
        groupings,
    )
    report.rows_without_groups = int((~audited).sum())
    if not groupings:
        others = (c.name for c in schema.columns if c.name not in schema.task.targets)
        return report.model_copy(update={"likely_sensitive": likely_sensitive(others)})
    report.data = _audit_data(workspace, manifest, learnt, groupings)
    if report.verdict == "fail" and settings.remedies:
        report.remedies = _try_remedies(workspace, manifest, read_learnt(workspace), report)
    return report


def _try_remedies(
    workspace: Workspace, manifest: Manifest, learnt: pl.DataFrame, report: AuditReport
) -> list[Remedy]:
    # Only a failure pays for importing the training libraries.
    remedies = import_module("fullcycle.training.mitigation.remedies")
    shared = workspace.params.audit.model_dump(include=set(Parity.model_fields))
    shared["bands"] |= {each.name: [] for each in report.deciding if each.by_value}
    # What an earlier correction mended must stay mended.
    failing = dict.fromkeys([*manifest.corrected, *(each.name for each in report.deciding)])
    settings, held = Fairness(**shared, attributes=list(failing)), HeldOut.read(workspace.held_out)
    return remedies.try_remedies(manifest, learnt, held, settings, report.tolerance)


def _audit_data(
    workspace: Workspace, manifest: Manifest, learnt: pl.DataFrame, groupings: list[Grouping]
) -> list[DataAudit]:
    task, inputs = manifest.data.task, [column.name for column in manifest.requested.features]
    most = min(PROXY_BATCHES * manifest.input.batch_rows, MOST_PROXY_ROWS)
    drawn = pl.int_range(learnt.height, eager=True).sample(min(most, learnt.height), seed=0)
    sample = pick_learnt(workspace, drawn)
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

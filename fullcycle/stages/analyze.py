"""Diagnoses the model from its held-out predictions. It never reads a test row."""

import shutil

from fullcycle.analysis.diagnosis import Diagnosis
from fullcycle.analysis.held_out import HeldOut
from fullcycle.analysis.review import write_judged
from fullcycle.analysis.slices.describer import Clusters, Describer
from fullcycle.analysis.tags import read_sample
from fullcycle.analysis.upstream import check_upstream
from fullcycle.bundle import MANIFEST, Manifest
from fullcycle.data.artifacts import read_rows
from fullcycle.reports.analyze import AnalyzeReport
from fullcycle.reports.train import TrainReport
from fullcycle.training.lineup import BASELINE, JOINT, family_of
from fullcycle.training.refit import Refitter
from fullcycle.training.setup import Setup
from fullcycle.training.threads import one_thread
from fullcycle.workspace import Workspace


def run(workspace: Workspace) -> AnalyzeReport:
    manifest, held = Manifest.read(workspace.candidate / MANIFEST), HeldOut.read(workspace.held_out)
    schema, trained, tags = manifest.data, TrainReport.load(workspace), workspace.error_tags
    check_upstream(workspace.params.analyze.upstream, schema)
    tagged = read_sample(tags, schema) if tags.exists() else None
    setup = _setup(workspace, manifest, trained)
    encoder = setup.problem.input
    with one_thread():
        clusters = Clusters.fit(encoder, setup.rows[held.positions])
    diagnosis = Diagnosis(
        rows=setup.rows,
        schema=schema,
        metric=manifest.metric,
        model_name=manifest.name,
        held=held,
        describer=Describer(encoder, schema, clusters),
        refits=Refitter(setup, trained, held),
        params=workspace.params,
        tagged=tagged,
    )
    report = diagnosis.report()
    shutil.rmtree(workspace.diagnosis, ignore_errors=True)
    workspace.diagnosis.mkdir()
    write_judged(diagnosis.judged_rows, workspace.judged_rows)
    if clusters:
        clusters.write(workspace.clusters)
    return report


def _setup(workspace: Workspace, manifest: Manifest, trained: TrainReport) -> Setup:
    """Only the families and recipes of the chosen model are loaded."""
    members = trained.chosen.members
    families = [family_of(name) for name in members if name != BASELINE] or ["linear"]
    recipes = [name.partition(JOINT)[2] for name in members if JOINT in name]
    return Setup.prepare(
        read_rows(workspace.split("train")),
        read_rows(workspace.split("dev")),
        manifest.data,
        workspace.params.train.model_copy(update={"models": families}),
        manifest.metric,
        workspace.home,
        {name: read_rows(workspace.recipes / f"{name}.parquet") for name in recipes},
        workspace.cache,
    )

"""Checks the settings against the data, and only then writes the project."""

import os
from importlib.resources import files
from pathlib import Path

from fullcycle.data.address import is_path
from fullcycle.data.collection import collect
from fullcycle.errors import FullcycleError, listing
from fullcycle.inputs import input_name
from fullcycle.project.repository import require_git, set_up_repository
from fullcycle.project.settings import SettingsFile
from fullcycle.schema.columns import Column
from fullcycle.storage import Record, write_text
from fullcycle.workspace import Workspace

OWN_FILES = ["params.yaml", "dvc.yaml", "contract.json"]
# The stages write here, and DVC deletes what it finds in an output's place.
OWN_FOLDERS = ["artifacts", "reports", "registry", "traffic", "labelled_traffic"]


class Created(Record):
    project: Path
    summary: str
    input: str
    task: str
    metric: str
    target: list[str]
    columns: list[Column]
    notes: list[str]
    committed: bool


def portable_source(source: str, project: Path) -> str:
    """Relative inside the project and absolute outside, where DVC experiments refuse `../`."""
    if not is_path(source):
        return source
    path = Path(os.path.abspath(Path(source).expanduser()))  # noqa: PTH100 (keeps symbolic links)
    return (path.relative_to(project) if path.is_relative_to(project) else path).as_posix()


def create(project: Path, settings: SettingsFile) -> Created:
    require_git()
    _refuse_to_overwrite(project)
    workspace, params = Workspace(project), settings.checked()
    collection = collect(params.data, project, workspace.contract)
    schema, task = collection.schema, collection.schema.task
    metric = params.scope.metric or task.default_metric(
        task.encode(collection.rows.drop_nulls(task.targets))
    )
    task.metric(metric)
    settings.set("scope.metric", metric)
    settings.set("data.target", collection.decisions.target)

    template = files("fullcycle.project") / "template" / "stages.yaml"  # DVC would run a dvc.yaml
    write_text(project / "params.yaml", settings.text())
    write_text(project / "dvc.yaml", template.read_text(encoding="utf-8"))
    collection.draft_contract(workspace.contract)
    return Created(
        project=project,
        summary=collection.report.headline,
        input=input_name(collection.rows, schema, params.train),
        task=task.name,
        metric=metric,
        target=task.targets,
        columns=schema.columns,
        notes=collection.report.notes,
        committed=set_up_repository(project, OWN_FILES),
    )


def _refuse_to_overwrite(project: Path) -> None:
    if project.is_file():
        raise FullcycleError(f"{project} is a file. Name a folder for the project.")
    taken = [name for name in OWN_FILES if (project / name).exists()]
    taken += [f"{name}/" for name in OWN_FOLDERS if any((project / name).glob("*"))]
    if taken:
        raise FullcycleError(
            f"{project} already has {listing(taken)}, which a project would write to. "
            "Choose another folder, or move them away."
        )

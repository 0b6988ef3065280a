"""Reads the source into a typed snapshot."""

from fullcycle.data.artifacts import write_rows
from fullcycle.data.collection import collect
from fullcycle.reports.collect import CollectReport
from fullcycle.storage import write_text
from fullcycle.workspace import Workspace


def run(workspace: Workspace) -> CollectReport:
    collection = collect(
        workspace.params.data,
        workspace.home,
        workspace.contract,
        workspace.corrections,
        workspace.labelled_traffic,
    )
    write_rows(collection.rows, workspace.snapshot)
    collection.schema.write(workspace.schema)
    collection.draft_contract(workspace.contract)
    if collection.linked:
        write_text(workspace.linked_files, "")
    else:
        workspace.linked_files.unlink(missing_ok=True)
    return collection.report

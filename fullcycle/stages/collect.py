"""Reads the source into a typed snapshot."""

from pathlib import Path

from fullcycle.data.address import local_files
from fullcycle.data.artifacts import write_rows
from fullcycle.data.collection import collect
from fullcycle.errors import FullcycleError, listing
from fullcycle.reports.collect import CollectReport
from fullcycle.storage import write_text
from fullcycle.workspace import Workspace


def run(workspace: Workspace) -> CollectReport:
    before = _stamps(workspace)
    collection = collect(
        workspace.params.data,
        workspace.home,
        workspace.contract,
        workspace.corrections,
        workspace.labelled_traffic,
    )
    # A file that is still being written would pass for a shorter one.
    if changed := sorted({file.name for file, *_ in before ^ _stamps(workspace)}):
        raise FullcycleError(f"{listing(changed)} changed while collect was running. Run it again.")
    write_rows(collection.rows, workspace.snapshot)
    collection.schema.write(workspace.schema)
    collection.draft_contract(workspace.contract)
    if collection.linked:
        write_text(workspace.linked_files, "")
    else:
        workspace.linked_files.unlink(missing_ok=True)
    return collection.report


def _stamps(workspace: Workspace) -> set[tuple[Path, int, int]]:
    sources = filter(None, (workspace.params.data.source, workspace.params.data.test_source))
    files = [file for source in sources for file in local_files(source, workspace.home) or []]
    stats = ((file, file.stat()) for file in files if file.is_file())
    return {(file, stat.st_size, stat.st_mtime_ns) for file, stat in stats}

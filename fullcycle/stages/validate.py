"""Checks the snapshot against the contract, and for leaks."""

from fullcycle.data.artifacts import read_rows, write_rows
from fullcycle.data.contract import Contract
from fullcycle.data.validation import validate
from fullcycle.reports.validate import ValidateReport
from fullcycle.schema.columns import Schema
from fullcycle.workspace import Workspace


def run(workspace: Workspace) -> ValidateReport:
    result = validate(
        read_rows(workspace.snapshot),
        Schema.read(workspace.schema),
        Contract.read(workspace.contract),
        workspace.params.validation,
    )
    for path, rows in ((workspace.valid, result.valid), (workspace.quarantine, result.quarantine)):
        write_rows(rows, path)
    return result.report

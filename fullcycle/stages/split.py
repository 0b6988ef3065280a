"""Divides the valid rows into train, dev and test."""

from fullcycle.data.artifacts import read_rows, write_rows
from fullcycle.data.profiles import profiles
from fullcycle.data.splitting import divide
from fullcycle.reports.split import SplitReport
from fullcycle.schema.columns import Schema
from fullcycle.workspace import Workspace


def run(workspace: Workspace) -> SplitReport:
    valid = read_rows(workspace.valid)
    schema = Schema.read(workspace.schema)
    division = divide(valid, schema, workspace.params.split)
    for side, rows in division.sides.items():
        write_rows(rows, workspace.split(side))
    division.report.profiles = profiles(division.sides["train"], schema)
    return division.report

"""`fullcycle stage`"""

from typing import Annotated

import typer

from fullcycle.stages.runner import run_stage
from fullcycle.workspace import Workspace


def stage(name: Annotated[str, typer.Argument(help="A stage of dvc.yaml.")]) -> None:
    """Run one stage. This is what dvc.yaml calls; use `dvc repro` or `fullcycle run`."""
    if report := run_stage(Workspace.find(), name):
        print(report.headline, *report.notes, sep="\n  - ")

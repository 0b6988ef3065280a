"""`fullcycle stage`"""

from fullcycle.stages.runner import run_stage
from fullcycle.workspace import Workspace


def stage(name: str) -> None:
    """Run one stage. This is what dvc.yaml calls; use `dvc repro` or `fullcycle run`."""
    if report := run_stage(Workspace.find(), name):
        print(report.headline, *report.notes, sep="\n  - ")

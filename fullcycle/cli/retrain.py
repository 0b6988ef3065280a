"""`fullcycle retrain`"""

import sys

from fullcycle.cli.output import AsJson, print_json, say
from fullcycle.flows.cycle import report_to
from fullcycle.flows.progress import Progress
from fullcycle.flows.retrain import retrain as retrain_flow
from fullcycle.flows.server import prefect_server
from fullcycle.reports.deploy import DeployReport
from fullcycle.workspace import Workspace


def retrain(as_json: AsJson = False) -> None:
    """Add the labelled traffic to the data, and run the cycle now. The gate decides."""
    workspace = Workspace.find()
    _ = workspace.params  # refuse a bad setting before Prefect starts
    report_to(_Lines())
    with prefect_server():
        retrain_flow(str(workspace.root))
    decided = DeployReport.load(workspace)
    if as_json:
        print_json(decided)
    else:
        say(decided.headline, "bold")
        say("\n".join(decided.reasons))


class _Lines(Progress):
    def finished(self, stage: str, seconds: float | None) -> None:
        print(
            f"{stage:<9}", "up to date" if seconds is None else f"{seconds:.1f} s", file=sys.stderr
        )

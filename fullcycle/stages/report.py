"""Renders the reports as one page, and as the model card."""

from fullcycle.dashboard.card import write_candidate_card
from fullcycle.dashboard.static import render_report
from fullcycle.storage import write_text
from fullcycle.workspace import Workspace


def run(workspace: Workspace) -> None:
    write_text(workspace.reports / "report.html", render_report(workspace))
    write_candidate_card(workspace)

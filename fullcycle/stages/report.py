"""Renders the reports as one page, and as the model card."""

from fullcycle.dashboard.card import write_candidate_card
from fullcycle.dashboard.static import render_report
from fullcycle.reports.cycle import read_reports
from fullcycle.storage import write_text
from fullcycle.workspace import Workspace


def run(workspace: Workspace) -> None:
    page = render_report(workspace.home.name, read_reports(workspace.reports))
    write_text(workspace.reports / "report.html", page)
    write_candidate_card(workspace)

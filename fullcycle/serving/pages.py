"""The dashboard's routes. They find the project as `service_of(request).workspace`."""

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse

from fullcycle.dashboard.static import render_report
from fullcycle.reports.cycle import read_reports
from fullcycle.serving.service import service_of

router = APIRouter()


@router.get("/")
def overview(request: Request) -> HTMLResponse:
    workspace = service_of(request).workspace
    return HTMLResponse(render_report(workspace.home.name, read_reports(workspace.reports)))

"""The dashboard's routes. They find the project as `service_of(request).workspace`."""

from pkgutil import resolve_name

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse

from fullcycle.serving.service import service_of

router = APIRouter()


@router.get("/")
def overview(request: Request) -> HTMLResponse:
    # Imported on first use, so that the server's first answer does not wait for them.
    render_report = resolve_name("fullcycle.dashboard.static:render_report")
    read_reports = resolve_name("fullcycle.reports.cycle:read_reports")
    workspace = service_of(request).workspace
    return HTMLResponse(render_report(workspace.home.name, read_reports(workspace.reports)))

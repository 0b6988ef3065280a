"""The dashboard's routes. Each runs in a thread, so that predictions go on meanwhile."""

import asyncio
import hashlib
from functools import cache, lru_cache
from importlib.metadata import version
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import HTMLResponse
from starlette.datastructures import UploadFile

from fullcycle.dashboard.rendering import PAGES, asset, compile_templates, packed_plotly, render
from fullcycle.dashboard.view import View
from fullcycle.monitoring.history import History
from fullcycle.monitoring.schedules import Schedules
from fullcycle.release.example import example_row
from fullcycle.release.registry import Registry
from fullcycle.serving.model import Model
from fullcycle.serving.refusal import RefusalError, json_response
from fullcycle.serving.rows import Row, as_frame
from fullcycle.serving.service import service_of

router = APIRouter()
Text = Annotated[str, Form(max_length=1000)]
Number = Annotated[int, Form()]

MOST_CHANCES = 5
# plotly.js styles its drawings inline. No script may be inline, and nothing may come from outside.
_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "media-src data:; base-uri 'none'; form-action 'self'"
)
_KEEP = {"Cache-Control": "private, max-age=31536000, immutable"}
_STALE = "The releases have changed since this page was made. Reload it."


def page(request: Request) -> Response:
    service, name = service_of(request), request["path"][1:] or PAGES[0]
    view = View(service.workspace, served=True, query=request.query_params)
    model = lineup.live if name == "releases" and (lineup := service.models.lineup) else None
    schedules = view.attempt(lambda: Schedules.of(view.workspace), None)
    known = {"model": model, "example": model and _example(model, view.registry.root)}
    html = render(view, (name,), revision=_revision(), schedules=schedules, **known)
    return HTMLResponse(
        html, 200, {"Content-Security-Policy": _POLICY, "Cache-Control": "no-store"}
    )


for _path in ("", *PAGES[1:]):
    router.get(f"/{_path}")(page)
compile_templates()  # now, or the first visitor would wait for it


@router.get("/assets/dashboard.css")
def style() -> Response:
    return Response(asset("css"), 200, _KEEP, "text/css")


@router.get("/assets/dashboard.js")
def script() -> Response:
    return Response(asset("js"), 200, _KEEP, "text/javascript")


@router.get("/assets/plotly.js")
def plotly() -> Response:
    return Response(packed_plotly(), 200, _KEEP | {"Content-Encoding": "gzip"}, "text/javascript")


@router.post("/alerts/{number}/acknowledge")
def acknowledge(request: Request, number: int) -> Response:
    with History.of(service_of(request).workspace) as history:
        history.acknowledge(number)
    return _said("Acknowledged.")


@router.post("/errors/{number}/tag")
def tag(request: Request, number: int, key: Text, value: Text = "", show: Text = "") -> Response:
    read = _browser(request).tag(number, key, value.strip(), show)
    counted = f" The first {read:,} errors count as read." if read else ""
    return _said(f"Saved in review/tags.csv.{counted}")


@router.post("/errors/{number}/correct")
def correct(request: Request, number: int, key: Text, value: Text = "") -> Response:
    _browser(request).correct(number, key, value.strip())
    return _said("Saved in review/corrections.csv.")


@router.post("/releases/rollback")
def roll_back(request: Request, version: Number, reason: Text = "") -> Response:
    """`version` is the one to leave, so that a second click does not go back two."""
    registry = Registry(service_of(request).workspace.registry)
    with registry.changing():
        if registry.history().live != version:
            raise RefusalError(409, _STALE)
        live = registry.roll_back(reason.strip() or "Rolled back in the dashboard.")
    return _said(f"v{live} is live.")


@router.post("/releases/withdraw")
def withdraw(request: Request, version: Number, reason: Text = "") -> Response:
    registry = Registry(service_of(request).workspace.registry)
    with registry.changing():
        if not (trial := registry.history().trial) or trial.version != version:
            raise RefusalError(409, _STALE)
        registry.withdraw_trial(reason.strip() or "Withdrawn in the dashboard.")
    return _said(f"v{version} is withdrawn.")


@router.post("/releases/try")
async def try_out(request: Request) -> Response:
    """Fields are named by their place among the features. The row is made up, so is not logged."""
    model, row = service_of(request).model, {}
    async with request.form(max_fields=len(model.features) + 1000) as form:
        if form.get("version") != str(model.version):
            raise RefusalError(409, _STALE)
        for place, column in enumerate(model.features):
            given = form.get(str(place))
            row[column.name] = (
                await given.read() if isinstance(given, UploadFile) else given or None
            )
    return _said(await asyncio.to_thread(_answer, model, row))


def _answer(model: Model, row: Row) -> str:
    outcome = model.score(as_frame([row], model))
    (answer,) = model.predictions(outcome.scores)
    chances = model.bundle.task.probabilities(outcome.scores)
    likeliest = sorted(chances, key=lambda name: -chances[name][0])[:MOST_CHANCES]
    lines = [
        f"{answer:,.7g}" if isinstance(answer, float) else answer or "No label",
        ", ".join(f"{name} {chances[name][0]:.1%}" for name in likeliest),
        *(f"Warning: {warning}" for warning in outcome.warnings[0]),
    ]
    return "\n".join(filter(None, lines))


def _browser(request: Request) -> Any:
    """By name, since its readers would slow the first page and the first feedback."""
    return resolve_name("fullcycle.dashboard.browser:Browser")(service_of(request).workspace)


def _said(sentence: str) -> Response:
    """In the field that a refusal uses too."""
    return json_response({"detail": sentence})


@lru_cache(maxsize=1)
def _example(model: Model, registry: Path) -> Row:
    return example_row(Registry(registry).folder(model.version), model.schema)


@cache
def _revision() -> str:
    """Changes with the assets, which browsers may therefore keep."""
    content = asset("css") + asset("js") + version("plotly")
    return hashlib.sha256(content.encode()).hexdigest()[:12]

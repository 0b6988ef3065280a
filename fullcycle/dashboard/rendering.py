"""Turns a view of a project into HTML."""

import gzip
import re
from datetime import UTC, datetime
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from fullcycle.dashboard.charts import data, diagnosis, fairness, model, monitoring
from fullcycle.dashboard.shelf import Shelf
from fullcycle.dashboard.status import next_steps
from fullcycle.dashboard.view import View
from fullcycle.dashboard.watch import Watch
from fullcycle.stats.estimate import figure

TEMPLATES = Path(__file__).parent / "templates"
PAGES = ("overview", "data", "model", "diagnosis", "errors", "fairness", "monitoring", "releases")
_CHARTS = {m.__name__.split(".")[-1]: m for m in (data, model, diagnosis, fairness, monitoring)}


def render(view: View, pages: tuple[str, ...], **more: Any) -> str:
    """The pages come first, so that the frame around them can say what could not be read."""
    known = {"view": view, "reports": view.reports, "watch": Watch(view), "shelf": Shelf(view)}
    known |= {"name": view.workspace.model_name, **more}
    bodies = {page: Markup(_template(f"pages/{page}.html").render(known)) for page in pages}
    return _template("frame.html").render(known, bodies=bodies)


def compile_templates() -> None:
    for name in _environment().list_templates(["html"]):
        _template(name)


@cache
def asset(suffix: str) -> str:
    """All the style sheets, or all the scripts, as one."""
    paths = sorted(TEMPLATES.glob(f"assets/*.{suffix}"))
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)


@cache
def packed_plotly() -> bytes:
    """plotly.js in gzip. It comes with the Python package, which is slow to import."""
    spec = find_spec("plotly")
    assert spec and spec.origin
    script = Path(spec.origin).with_name("package_data") / "plotly.min.js"
    return gzip.compress(script.read_bytes(), compresslevel=1, mtime=0)


def _template(name: str) -> Any:
    return _environment().get_template(name)


@cache
def _environment() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals |= {"charts": _CHARTS, "next_steps": next_steps, "PAGES": PAGES}
    templates.filters |= {
        "figure": lambda value: "–" if value is None else figure(value),  # noqa: RUF001
        "commas": "{:,}".format,
        "percent": lambda share: f"{share:.1%}" if 0 < share < 0.1 else f"{share:.0%}",
        "words": lambda name: name.replace("_", " ").capitalize(),
        "prose": _prose,
        "moment": _moment,
    }
    return templates


def _prose(text: str) -> Markup:
    """Text in which commands stand between backticks."""
    return Markup(re.sub(r"`((?:fullcycle|dvc) [^`]*)`", r"<code>\1</code>", str(escape(text))))


def _moment(at: datetime) -> Markup:
    at = at.astimezone(UTC)
    return Markup(f'<time datetime="{at:%Y-%m-%dT%H:%M:%SZ}">{at:%d %b %Y, %H:%M} UTC</time>')

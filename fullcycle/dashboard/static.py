"""Every page in one file that needs no server."""

from base64 import b64encode

from markupsafe import Markup

from fullcycle.dashboard.rendering import PAGES, asset, packed_plotly, render
from fullcycle.dashboard.view import View
from fullcycle.workspace import Workspace


def render_report(workspace: Workspace) -> str:
    view = View(workspace, served=False)
    style, script = Markup(asset("css")), Markup(asset("js"))
    pages = tuple(page for page in PAGES if view.shows_rows or page != "errors")
    plotly = Markup(b64encode(packed_plotly()).decode())
    return render(view, pages, style=style, script=script, plotly=plotly)

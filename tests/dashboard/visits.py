"""A person at a browser, who notices errors in the console and requests to anywhere else."""

import polars as pl
from fastapi.testclient import TestClient

from fullcycle.release.registry import Registry
from fullcycle.serving.app import create_app
from tests.projects import customers

SWITCHES = [
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--disable-quic", "--no-first-run", "--disable-gpu"),
]
QUICK = ["--effort", "fast", "--set", "train.models=[linear]"]
PATHS = ["/", "/data", "/model", "/diagnosis", "/errors", "/fairness", "/monitoring", "/releases"]
COLUMN, CLASS, SECRET = "<u>spend</u> & 'co'", '<u>"left"</u>', "Private person "


def marked_up(rows, seed):
    """Customers with markup in a column's name, in a class and in a group."""
    changes = {"churned": {"yes": CLASS}, "gender": {"f": "<u>f</u>"}}
    renamed = [pl.col(name).replace(change) for name, change in changes.items()]
    numbers = pl.format(SECRET + "{}", pl.int_range(pl.len()))
    return customers(rows, seed).with_columns(*renamed, name=numbers).rename({"spend": COLUMN})


class Visitor:
    def __init__(self, page):
        self.page, self.complaints, self._home = page, [], None
        page.on("pageerror", lambda error: self.complaints.append(str(error)))
        page.on("console", self._hear)
        page.on("request", self._see)

    def open(self, client, path):
        self._home = str(client.base_url)
        return self._go(self._home + path)

    def open_report(self, project):
        self._home = (project.root / "reports" / "report.html").as_uri()
        return self._go(self._home)

    def drawn(self):
        self.page.wait_for_selector("html[data-drawn]", state="attached")
        return self.page

    def _go(self, url):
        assert self.page.goto(url).ok
        page = self.drawn()
        assert not page.locator(".notice:visible").all_inner_texts()
        # Each chart has its sentence, and both axes have a title.
        parts = ("figure", "figcaption p:not(:empty)", "figure .xtitle", "figure .ytitle")
        assert len({page.locator(part).count() for part in parts}) == 1, url
        return page

    def _hear(self, message):
        if message.type in ("error", "warning"):
            self.complaints.append(message.text)

    def _see(self, request):
        if not request.url.startswith((self._home, "data:", "blob:")):
            self.complaints.append(request.url)


def client_of(project):
    workspace, pages = project.workspace, "fullcycle.serving.pages:router"
    app = create_app(workspace, Registry(workspace.registry), pages)
    return TestClient(app, base_url="http://localhost")

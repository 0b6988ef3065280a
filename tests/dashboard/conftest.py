import shutil
from datetime import UTC, datetime, timedelta

import polars as pl
import pytest
from playwright.sync_api import sync_playwright

from tests.dashboard.visits import COLUMN, QUICK, SWITCHES, Visitor, marked_up
from tests.monitoring.traffic import send
from tests.projects import Project


@pytest.fixture(scope="session")
def watched(tmp_path_factory):
    """v2 is live after v1, and one column of its traffic has drifted. Do not change it."""
    rows = marked_up(1500, 0)
    options = ["--target", "churned", "--sensitive", "gender", "--ignore", "name", *QUICK]
    options += ["--set", "augment.recipes=[interpolate]", "--set", "monitor.window=500"]
    project = Project.init(tmp_path_factory.mktemp("watched") / "churn", rows, *options)
    project.run_stages()
    rows = marked_up(2500, 0)
    rows[3, "age"] = 100_000
    rows.write_csv(project.root / "data.csv")
    project.set("deploy.margin", 0.5)
    project.set("monitor.webhook", "http://localhost/hooks/secret-token")
    project.run_stages().set("monitor.webhook", None)
    for day in range(4):
        rows = marked_up(500, day + 1).with_columns(pl.col(COLUMN) * (1 if day < 2 else 2))
        send(project, rows, labelled=True, at=datetime.now(UTC) - timedelta(days=5 - day))
    return project.run_stages("monitor", "report")


@pytest.fixture
def own(watched, tmp_path):
    return watched.copy(tmp_path / "churn")


@pytest.fixture(scope="module")
def browser():
    """Not for the session: while it runs, no other test could start an event loop."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=SWITCHES)


@pytest.fixture
def visitor(browser):
    with browser.new_context() as context:
        yield (visitor := Visitor(context.new_page()))
    assert not visitor.complaints

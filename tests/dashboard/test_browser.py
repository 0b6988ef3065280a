"""The pages and their actions, in Chromium."""

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import expect

from fullcycle.dashboard.status import Status
from fullcycle.monitoring.log import PredictionLog
from fullcycle.release.registry import Registry
from tests.dashboard.visits import CLASS, COLUMN, PATHS, QUICK
from tests.examples import write_rows
from tests.projects import Project
from tests.serving.servers import serving

KINDS = {
    "text": ("multilabel", ".case blockquote", "cheap costly 很好 太差"),
    "image": ("multiclass", ".case img", None),
    "audio": ("binary", ".case audio", None),
    "signal": ("regression", ".case polyline", None),
}
LOADED = """part => part.naturalWidth > 0 || part.duration > 0.2
    || part.points?.length == 32 || part.textContent.length > 20"""


def test_every_page_shows_names_as_text_and_fits_a_phone(watched, visitor):
    visitor.page.set_viewport_size({"width": 360, "height": 740})
    texts = {}
    with serving(watched.root) as client:
        for path in PATHS:
            page = visitor.open(client, path)
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
            assert page.locator("u, [style*=underline]").count() == 0, path
            texts[path] = page.locator("main").text_content()
    assert "v2 is live. Live traffic has raised an alert." in texts["/"]
    assert all(COLUMN in texts[path] for path in ("/data", "/model", "/monitoring", "/releases"))
    assert CLASS in texts["/errors"] and "<u>f</u>" in texts["/fairness"]


def test_the_report_draws_by_itself_in_both_themes(watched, visitor):
    page = visitor.open_report(watched)
    assert page.locator("figure .main-svg").count() > 10
    assert page.locator("form, u").count() == 0
    ink = page.locator(".xtitle").first
    light = ink.evaluate("text => text.style.fill")
    page.get_by_role("button", name="Light or dark").press("Enter")
    expect(ink).not_to_have_css("fill", light)


def test_drift_opens_and_an_alert_is_acknowledged(own, visitor):
    with serving(own.root) as client:
        page = visitor.open(client, "/monitoring")
        drift = page.get_by_role("img", name="Drift", exact=True)
        drift.scroll_into_view_if_needed()
        name = drift.locator(".ytick", has_text=COLUMN).bounding_box()
        with page.expect_navigation():
            page.mouse.click(name["x"] + name["width"] + 40, name["y"] + name["height"] / 2)
        expect(visitor.drawn().locator("#drift h3")).to_have_text(f"{COLUMN}: steady")
        page.get_by_label("Window").select_option(index=0)
        page.get_by_role("button", name="Open").click()
        expect(page.locator("#drift h3")).to_have_text(f"{COLUMN}: drifted")

        page.get_by_role("button", name="Acknowledge").first.press("Enter")
        expect(page.get_by_text("Acknowledged", exact=True)).to_be_visible()
        assert Status.of(own.workspace).alerts[0].acknowledged
        page.get_by_role("link", name="Last day").click()
        expect(page.get_by_text("No predictions in this range")).to_be_visible()


def test_a_rollback_asks_first_and_an_open_page_follows(own, visitor):
    registry = Registry(own.workspace.registry)
    visitor.page.clock.install()
    with serving(own.root) as client:
        page = visitor.open(client, "/releases")
        for answer in ("Cancel", "Roll back to v1"):
            assert registry.live() == 2
            page.get_by_role("button", name="Roll back to v1…").click()
            page.get_by_label("Why?").fill("Too eager.")
            page.get_by_role("button", name=answer, exact=True).click()
        expect(page.get_by_role("cell", name="Too eager.")).to_be_visible()
        assert registry.live() == 1

        page = visitor.open(client, "/")
        expect(page.locator("h1")).to_have_text("v1 is live, after a rollback from v2.")
        registry.start_trial(2, "canary", 0.25, "Once more.")
        page.clock.fast_forward(11_000)
        expect(page.locator("h1")).to_contain_text("v2 is a canary on 25% of requests.")
        visitor.open(client, "/releases").get_by_role("button", name="Withdraw v2…").click()
        page.get_by_role("button", name="Withdraw v2", exact=True).click()
        expect(page.get_by_role("cell", name="Withdrawn in the dashboard.")).to_be_visible()


def test_tags_and_corrections_reach_the_next_run(own, visitor):
    with serving(own.root) as client:
        page = visitor.open(client, "/errors")
        first = page.locator(".mistake").first
        number, _, predicted = first.locator(".verdict dd").all_inner_texts()[:3]
        for card, field, value in [
            (first, "Correct label", predicted),
            (page.locator(".mistake").nth(1), "Tags", "=odd, <u>New</u>"),
        ]:
            card.get_by_label(field, exact=True).fill(value)
            card.get_by_label(field, exact=True).press("Enter")
            expect(card.get_by_text("Saved in review/")).to_be_visible()
        visitor.open(client, "/errors")
        expect(first.get_by_label("Correct label", exact=True)).to_have_value(predicted)
        expect(page.get_by_label("Tags", exact=True).nth(1)).to_have_value("<u>new</u>, =odd")
    own.run_stages("analyze", "collect")
    assert {tag["name"] for tag in own.report("analyze")["tags"]["tags"]} == {"=odd", "<u>new</u>"}
    snapshot = pl.read_parquet(own.workspace.snapshot)
    assert snapshot["churned"][int(number.replace(",", "")) - 1] == predicted


def test_a_held_model_shows_its_remedies_and_ceiling(tmp_path, visitor):
    rng = np.random.default_rng(0)
    group, skill = rng.integers(2, size=4000), rng.normal(size=4000)
    hired = skill + 2 * group + rng.logistic(size=4000) / 2 > 1
    columns = {"sex": np.array(["f", "m"])[group], "district": group + rng.normal(0, 0.3, 4000)}
    columns |= {"skill": skill, "guess": skill + rng.normal(0, 0.5, 4000), "hired": hired}
    options = ["--target", "hired", "--sensitive", "sex", "--ignore", "skill", *QUICK]
    options += ["--set", "analyze.upstream={guess: skill}", "--set", "analyze.curves=false"]
    project = Project.init(tmp_path / "hiring", pl.DataFrame(columns), *options).run_stages()
    page = visitor.open_report(project)
    expect(page.locator("#overview h1")).to_have_text(
        "No model is live. The newest model is held back."
    )
    for chart in ("Group thresholds", "Ceiling of each component"):
        expect(page.get_by_role("img", name=chart).locator(".point").first).to_be_visible()


@pytest.mark.parametrize("kind", KINDS)
def test_each_input_is_shown_and_can_be_tried(kind, tmp_path, visitor):
    task, part, typed = KINDS[kind]
    source = write_rows(tmp_path / "rows", kind, task)
    rows = pl.read_csv(source)
    # A few wrong labels, so that there are errors to browse.
    rows.with_columns(y=pl.concat([rows["y"][:30].reverse(), rows["y"][30:]])).write_csv(source)
    options = ["--target", "y", "--set", "analyze.curves=false", *QUICK]
    project = Project.init(tmp_path / kind, source, *options).run_stages()
    visitor.open_report(project)
    with serving(project.root) as client:
        assert all(client.get(path).is_success for path in PATHS)
        page = visitor.open(client, "/errors")
        page.wait_for_function(LOADED, arg=page.locator(part).first.element_handle())
        page.get_by_label("Tags", exact=True).first.fill("unclear")
        page.get_by_role("button", name="Save the tags").first.click()
        expect(page.get_by_text("Saved in review/tags.csv")).to_be_visible()

        form = visitor.open(client, "/releases").locator("#try")
        if "file" in rows.columns:
            form.locator("[type=file]").set_input_files(source.with_name(rows["file"][-1]))
        elif typed:
            form.locator("textarea").fill(typed)
        form.get_by_role("button", name="Predict").click()
        expect(form.locator("output:not(.refused)")).to_contain_text(
            "." if task == "regression" else "%"
        )
    assert PredictionLog.of(project.workspace).revision().predictions == 0

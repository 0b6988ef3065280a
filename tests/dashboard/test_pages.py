"""What the pages say, in good times and bad."""

import re
import shutil
import subprocess
import sys
from collections import Counter
from datetime import UTC, datetime

import polars as pl
import pytest

from fullcycle.dashboard.static import render_report
from fullcycle.dashboard.status import Status
from fullcycle.monitoring.schedules import Scheduled, Schedules
from fullcycle.release.registry import Registry
from fullcycle.reports.cycle import REPORTS
from fullcycle.reports.improve import ImproveReport, Trial
from fullcycle.stats.estimate import Estimate
from tests.dashboard.visits import PATHS, SECRET, client_of, marked_up
from tests.monitoring.traffic import send
from tests.projects import environment
from tests.serving.servers import eventually


def words(html):
    return " ".join(re.sub(r"<[^>]*>", " ", html).split())


def pages(client):
    answers = {path: client.get(path) for path in PATHS}
    assert all(answer.status_code == 200 for answer in answers.values())
    return {path: words(answer.text) for path, answer in answers.items()}


def test_the_report_has_rows_only_when_asked(own):
    report = (own.root / "reports" / "report.html").read_text()
    assert "monitor.webhook" in report and "secret-token" not in report and SECRET not in report
    assert render_report(own.workspace) == render_report(own.workspace)
    own.set("report.rows", True)
    report = render_report(own.workspace)
    assert all(part in report for part in (SECRET, "Quarantined rows: 1 of 1", "Made from it"))


def test_pages_work_whichever_report_is_missing_or_damaged(own):
    with client_of(own) as client:
        for kind in REPORTS:
            (path := own.root / "reports" / f"{kind.stage}.json").rename(kept := own.root / "kept")
            assert f"{kind.stage.capitalize()} ✕ Did not finish" in pages(client)["/"]
            kept.rename(path)
        for path in ("reports/train.json", "traffic/monitor.sqlite", "registry/v2/gate.json"):
            (own.root / path).write_text("{")
        said = pages(client)
        assert "train.json is damaged" in said["/model"] and "Confusion matrix" in said["/model"]
        assert "gate.json is damaged" in said["/releases"]
        shutil.rmtree(own.workspace.artifacts)
        assert "Contract and leaks" in pages(client)["/data"]


def test_a_project_that_never_ran_says_how_to_get_data(own):
    for folder in ("reports", "artifacts", "registry", "traffic"):
        shutil.rmtree(own.root / folder)
    with client_of(own) as client:
        said = pages(client)
    assert "No model is live." in said["/"] and "fullcycle predict" in said.pop("/monitoring")
    assert all("dvc repro" in text for text in said.values())


def test_a_run_is_seen_in_progress_and_then_as_failed(own):
    graph = own.root / "dvc.yaml"
    graph.write_text(graph.read_text().replace("fullcycle stage train", "read line; false"))
    command, pipes = ["dvc", "repro", "-q", "-s", "train"], {"stdin": subprocess.PIPE}
    with client_of(own) as client:
        with subprocess.Popen(command, cwd=own.root, env=environment(), **pipes):
            eventually(lambda: not (own.root / "reports" / "train.json").exists())
            said = pages(client)
        assert "Train ↻ Running" in said["/"] and "A run is in progress" in said["/errors"]
        overview = pages(client)["/"]
    assert "Train ✕ Did not finish" in overview and "From an earlier run" in overview


def test_schedules_and_experiments_are_shown(own):
    now, url = datetime.now(UTC), "http://localhost/deployments/1"
    flow = Scheduled(flow="monitor", when="every hour", next_run=now, url=url)
    Schedules(prefect_url=url, flows=[flow], written=now).write(Schedules.path(own.workspace))
    gain, change = Estimate(value=0.05, low=0.01, high=0.09), {"train.effort": "best"}
    trials = [
        Trial(finding="High bias.", settings=change, experiment="a", gain=gain, kept=True),
        Trial(finding="Weak slice.", settings=change, experiment=None, failure="It stopped."),
    ]
    ImproveReport(inputs="", start="s", metric="f1", trials=trials).write(
        own.workspace.improvements
    )
    with client_of(own) as client:
        said = pages(client)
        assert f'href="{url}"' in client.get("/").text
    assert "Monitor every hour" in said["/"] and said["/"].count(f"Next {now:%d %b}") == 1
    assert "train.effort: best +5.0% +1.0% to +9.0% ✓ Kept" in said["/diagnosis"]


@pytest.mark.parametrize("value", ["", "0", "-1", "999", "9" * 40, "²", "slice-77", "<u>"])
def test_an_odd_address_still_gives_the_page(watched, value):
    query = dict.fromkeys(
        ["page", "show", "range", "window", "column", "version", "against"], value
    )
    with client_of(watched) as client:
        answers = [client.get(path, params=query) for path in PATHS[4:]]
    assert all(answer.status_code == 200 and "<u>" not in answer.text for answer in answers)


def test_a_bad_or_stale_action_is_refused_and_changes_nothing(own):
    with client_of(own) as client:
        found = re.search(
            r'action="(/errors/\d+)/tag".*?value="(.*?)"', client.get("/errors").text, re.S
        )
        row, key = found.groups()
        elsewhere = {"sec-fetch-site": "cross-site"}
        for path, fields, headers, why in [
            (f"{row}/tag", {"key": "k1-0", "value": "odd"}, None, "rows have changed"),
            ("/errors/99999999999999999999/tag", {"key": key}, None, "rows have changed"),
            (f"{row}/correct", {"key": key, "value": "perhaps"}, None, "no class 'perhaps'"),
            (f"{row}/correct", {"key": key}, None, "Give a label"),
            ("/alerts/99/acknowledge", None, None, "no alert 99"),
            ("/releases/rollback", {"version": 1}, None, "releases have changed"),
            ("/releases/rollback", {"version": 2}, elsewhere, "other web sites"),
            ("/releases/withdraw", {"version": 2}, None, "releases have changed"),
            ("/releases/try", {"version": 2, "0": "old"}, None, "'old' is not a number"),
        ]:
            answer = client.post(path, data=fields, headers=headers)
            assert answer.is_client_error and why in answer.json()["detail"], path
    assert Registry(own.workspace.registry).live() == 2
    assert not own.workspace.corrections.exists() and not own.workspace.error_tags.exists()


@pytest.mark.parametrize("exported", [0, 5])
def test_only_errors_drawn_by_chance_are_counted_and_the_untagged_among_them(own, exported):
    def tag(show, page, places, value):
        html = client.get("/errors", params={"show": show, "page": page}).text
        forms = re.findall(
            r'action="(/errors/\d+/tag)".*?value="(.*?)".*?value="(.*?)"', html, re.S
        )
        for action, key, shown in (forms[place] for place in places):
            assert client.post(action, data={"key": key, "show": shown, "value": value}).is_success

    if exported:
        own.fullcycle("errors", "export", "-n", exported)
    with client_of(own) as client:
        tag("worst", 1, range(10), "extreme")
        tag("sample", 2, [0, 3], "blurry")
        assert 'name="value" value="extreme"' in client.get("/errors?show=worst").text
        by_chance = "".join(client.get(f"/errors?page={page}").text for page in (1, 2))
    found = own.run_stages("analyze").report("analyze")["tags"]
    counts = Counter({each["name"]: each["count"] for each in found["tags"]})
    assert (found["sampled"], counts["blurry"]) == (24, 2)
    assert counts["extreme"] == by_chance.count('name="value" value="extreme"') < 10


def test_pages_do_not_grow_with_traffic(own):
    def sizes(rows):
        ago = pl.duration(minutes=pl.int_range(rows, 0, -1))
        send(own, marked_up(rows, rows), at=pl.select(pl.lit(datetime.now(UTC)) - ago).to_series())
        own.run_stages("monitor")
        return [len(client.get(path).content) for path in PATHS]

    with client_of(own) as client:
        before, after = sizes(58_000), sizes(60_000)
    assert all(later < 1.2 * earlier for earlier, later in zip(before, after, strict=True))


def test_the_status_follows_what_happened_since_the_run(own):
    workspace, registry = own.workspace, Registry(own.workspace.registry)
    before = Status.of(workspace)
    assert (before.decision, before.healthy) == ("promoted", False) and before.alerts

    registry.roll_back("Drift.")
    now = Status.of(workspace)
    assert (now.version, now.decision, now.alerts, now.healthy) == (1, "unchanged", [], True)
    assert "v2" not in now.stages["deploy"] and "alert" not in now.stages["monitor"]
    assert before.alerts[0].message in set(before.next_steps) - set(now.next_steps)

    registry.start_trial(2, "shadow", 1, "Once more.")
    now = Status.of(workspace)
    assert now.healthy and now.stages["deploy"] == "v2 is on trial; v1 is live."


def test_the_server_starts_without_the_dashboard():
    check = "import sys, fullcycle.serving.app; sys.exit('fullcycle.dashboard' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0

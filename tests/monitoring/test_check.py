import io
import json
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import polars as pl
import pytest
from PIL import Image
from sklearn.metrics import accuracy_score

from fullcycle import FullcycleError, load
from fullcycle.monitoring import webhook
from fullcycle.monitoring.check import check
from fullcycle.monitoring.history import History
from fullcycle.monitoring.retraining import take_snapshot
from fullcycle.serving.job import score_source
from tests.monitoring.traffic import FLIPPED, kinds, send
from tests.projects import Project, customers

OLDER = pl.col("age") + 15


def windows(project, **range):
    with History.of(project.workspace) as history:
        return history.windows(**range)


def test_no_traffic_is_a_normal_result_and_writes_nothing(project):
    assert check(project.workspace).headline == "No traffic yet."
    assert not (project.root / "traffic").exists()
    assert windows(project) == []


def test_steady_traffic_raises_nothing_and_is_measured_as_labels_arrive(project):
    batches = [customers(1000, seed) for seed in (1, 2, 3)]
    label = [send(project, rows) for rows in batches]
    assert check(project.workspace).labelled is None
    label[0]()
    report = check(project.workspace)
    first, second, _ = windows(project)
    real = accuracy_score(
        batches[0]["churned"], load(project.root).predict(batches[0])["prediction"]
    )
    assert (report.alerts, report.rows, report.labels) == ([], 3000, 1000)
    assert first.measured.score.value == pytest.approx(real)
    assert first.estimated.low < real < first.estimated.high
    assert (first.coverage, second.coverage) == (1, 0)
    assert report.labelled.fairness != "not_applicable"


def test_an_alert_opens_once_asks_for_labels_and_resolves(project):
    for seed in (1, 2):
        send(project, customers(1000, seed).with_columns(OLDER))
        report = check(project.workspace)
    [alert] = [each for each in report.alerts if each.kind == "drift"]
    assert alert.column == "age"
    assert "% of rows" in alert.change
    assert report.plan.action == "label"
    assert len(set(report.plan.to_label)) == 200
    with History.of(project.workspace) as history:
        history.acknowledge(alert.id)
        assert history.columns(report.window.number)[0].histogram.current
    for seed in range(3, 7):
        send(project, customers(1000, seed))
    assert check(project.workspace).alerts == []
    with History.of(project.workspace) as history:
        [ended] = [each for each in history.alerts() if each.column == "age"]
    assert ended.opened == alert.opened < ended.resolved
    assert ended.acknowledged


def test_the_rows_to_label_show_the_change_and_are_no_harder_than_the_rest(project):
    rows = pl.concat([customers(3000, 1), customers(1500, 2).with_columns(pl.col("spend") * 6)])
    send(project, rows)
    project.fullcycle("monitor", "--to-label", "todo.csv")
    chosen = pl.read_csv(project.root / "todo.csv")
    chances = (load(project.root).predict(each)["probability_yes"] for each in (chosen, rows))
    doubts = [0.5 - (each - 0.5).abs().mean() for each in chances]
    assert doubts[0] == pytest.approx(doubts[1], abs=0.005)
    assert (chosen["spend"] > 80).mean() > 1.5 * (rows["spend"] > 80).mean()


def test_concept_drift_shows_only_with_labels(project):
    label = send(project, customers(1000, 1).with_columns(FLIPPED))
    assert check(project.workspace).alerts == []
    label()
    report = check(project.workspace)
    assert report.alerts[0].kind == "performance"
    assert report.plan.action == "retrain"


def test_harder_rows_lower_the_estimate(project):
    rows = customers(8000, 1)
    unsure = load(project.root).predict(rows)["probability_yes"].is_between(0.35, 0.65)
    send(project, rows.filter(unsure))
    assert ("estimated_performance", None) in kinds(check(project.workspace))


def test_harm_to_one_group_fails_the_live_audit(project):
    unfair = pl.when(pl.col("gender") == "f").then(FLIPPED).otherwise("churned").alias("churned")
    send(project, customers(2000, 1).with_columns(unfair), labelled=True)
    assert ("fairness", "gender") in kinds(check(project.workspace))


def test_a_broken_feed_breaks_the_contract(project):
    send(project, customers(500, 1).with_columns(pl.col("age") * 365, plan=None))
    report = check(project.workspace)
    assert {("contract", "age"), ("contract", "plan"), ("drift", "plan")} <= kinds(report)
    assert report.breaches == {"age": 1}


def test_small_requests_fill_one_window_and_a_sorted_batch_stays_whole(project):
    project.set("monitor.window", 100)
    for seed in range(5):
        send(project, customers(30, seed + 1))
        check(project.workspace)
    assert [(each.rows, each.complete) for each in windows(project)] == [(120, True), (30, False)]
    send(project, customers(2000, 9).sort("age"))
    assert check(project.workspace).alerts == []
    assert [each.rows for each in windows(project)] == [120, 2030]


def test_a_sorted_batch_of_many_files_is_one_window_however_large(project, monkeypatch):
    monkeypatch.setattr("fullcycle.monitoring.windows.MOST_ROWS", 1500)
    (parts := project.root / "parts").mkdir()
    for number, rows in enumerate(customers(6000, 9).sort("age").iter_slices(1200)):
        rows.write_parquet(parts / f"{number}.parquet")
    for _ in range(2):
        score_source(project.workspace, str(parts), str(project.root / "out.csv"))
    send(project, customers(30, 1))
    report = check(project.workspace)
    assert (report.alerts, report.rows) == ([], 12_030)
    assert [each.rows for each in windows(project)] == [6000, 6000, 30]


def test_a_log_that_starts_again_is_read_from_its_start(project):
    send(project, customers(2000, 1))
    check(project.workspace)
    for file in (project.root / "traffic").glob("log.sqlite*"):
        file.unlink()
    send(project, customers(1000, 2).with_columns(OLDER))
    assert ("drift", "age") in kinds(check(project.workspace))
    assert [each.rows for each in windows(project)] == [2000, 1000]


def test_windows_by_time(project):
    project.set("monitor.window", "1d")
    start = datetime(2020, 1, 1, tzinfo=UTC)
    send(project, customers(72, 1), at=pl.Series([start + timedelta(hours=h) for h in range(72)]))
    check(project.workspace)
    assert [each.rows for each in windows(project)] == [24, 24, 24]
    assert [each.start.day for each in windows(project, since=start + timedelta(days=1))] == [2, 3]
    assert [each.start.day for each in windows(project, most=2)] == [1, 3]


def test_columns_can_be_ignored_or_kept_out_of_the_log(project):
    project.set("serve.never_log", ["spend"])
    project.set("monitor.ignore", ["agee"])
    send(project, customers(1000, 1).with_columns(OLDER, pl.col("spend") * 2))
    with pytest.raises(FullcycleError, match="Did you mean 'age'"):
        check(project.workspace)
    project.set("monitor.ignore", ["age"])
    assert not [column for _, column in kinds(check(project.workspace)) if column]


def test_text_with_dates_and_a_number_to_predict(tmp_path):
    def reviews(words, year, seed):
        random = np.random.default_rng(seed)
        texts = [" ".join(random.choice(words, 8)) for _ in range(600)]
        days = [datetime(year, 1, 1) + timedelta(hours=hour) for hour in range(600)]
        stars = [text.count("good") + random.normal() for text in texts]
        return pl.DataFrame({"review": texts, "day": days, "stars": stars})

    words = ["good", "poor", "slow", "fast", "nice", "dull", "cold", "warm", "soft", "hard"]
    options = "--target", "stars", "--effort", "fast"
    project = Project.init(tmp_path, reviews(words, 2020, 0), *options).run_stages()
    send(project, reviews(words, 2021, 1), labelled=True)
    report = check(project.workspace)
    assert report.alerts == []
    assert report.window.estimated.value == pytest.approx(report.labelled.score.value, rel=0.15)
    send(project, reviews(words[:4], 2022, 2))
    assert {column for _, column in kinds(check(project.workspace))} >= {"(embedding cluster)"}


@pytest.fixture
def slack(monkeypatch):
    """A webhook on loopback. It gives the statuses in `answers`, and then 200."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            status = server.answers.pop(0) if server.answers else 200
            server.texts += [body["text"]] * (status == 200)
            self.send_response(status)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.answers, server.texts = [], []
        monkeypatch.setenv("HOOK", f"http://127.0.0.1:{server.server_port}/secret")
        monkeypatch.setattr(webhook, "PAUSES", (0, 0, 0))
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


def test_the_webhook_is_retried_and_told_once(project, slack):
    project.set("monitor.webhook", "$HOOK")
    slack.answers = [503] * 4
    send(project, customers(1000, 1).with_columns(OLDER))
    [remark] = check(project.workspace).remarks
    assert "503" in remark
    assert "secret" not in remark
    assert check(project.workspace).remarks == []
    send(project, customers(1000, 2).with_columns(OLDER))
    check(project.workspace)
    assert sum(text.count("'age' has drifted") for text in slack.texts) == 1


def test_the_command_writes_the_report_and_rows_to_label(project):
    send(project, customers(1000, 1).with_columns(OLDER, plan=pl.lit("=1+1")))
    printed = project.fullcycle("monitor", "--to-label", "todo.csv").stdout
    assert "'age' has drifted" in printed
    assert ("drift", "age") in {
        (a["kind"], a["column"]) for a in project.report("monitor")["alerts"]
    }
    rows = pl.read_csv(project.root / "todo.csv")
    assert rows.columns[:2] == ["prediction_id", "churned"]
    assert set(rows["plan"]) == {"'=1+1"}


def test_darker_images(tmp_path):
    def squares(count, level, seed):
        random, contents, sides = np.random.default_rng(seed), [], ["left", "right"] * (count // 2)
        for side in sides:
            pixels = random.integers(0, level, (8, 8), dtype=np.uint8)
            pixels[:, slice(4) if side == "left" else slice(4, 8)] //= 3
            Image.fromarray(pixels).save(buffer := io.BytesIO(), "PNG")
            contents.append(buffer.getvalue())
        return sides, contents

    for number, (side, content) in enumerate(zip(*squares(300, 250, 0), strict=True)):
        (tmp_path / "images" / side).mkdir(parents=True, exist_ok=True)
        (tmp_path / "images" / side / f"{number}.png").write_bytes(content)
    options = "--effort", "fast", "--set", "train.models=[linear]"
    project = Project.init(tmp_path / "project", tmp_path / "images", *options).run_stages()
    schema = load(project.root).schema
    names = schema.task.targets[0], schema.features[0].name
    send(project, pl.DataFrame(dict(zip(names, squares(200, 250, 1), strict=True))), labelled=True)
    assert check(project.workspace).alerts == []
    send(project, pl.DataFrame(dict(zip(names, squares(200, 90, 2), strict=True))))
    assert {("drift", "brightness"), ("drift", "(embedding cluster)")} <= kinds(
        check(project.workspace)
    )
    take_snapshot(project.workspace, datetime.now(UTC))
    assert project.run_stages("collect", "validate", "split").report("collect")["rows"] == 500


def test_a_refit_that_scores_unlike_its_folds_is_no_drift(tmp_path):
    options = ["--effort", "fast", "--time", "row_order", "--set", "train.models=[boosting]"]
    project = Project.init(tmp_path, customers(4000), *options).run_stages()
    held_out = project.root / "registry/v1/reference_scores.npy"
    np.save(held_out, np.load(held_out).clip(0.2, 0.8))
    for seed in (1, 2, 3):
        send(project, customers(1000, seed))
    assert "prediction_drift" not in [each.kind for each in check(project.workspace).alerts]

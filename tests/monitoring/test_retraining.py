import json
from datetime import UTC, datetime, timedelta

import polars as pl
import pytest

from fullcycle import FullcycleError
from fullcycle.flows.retrain import under_way, was_cut_short
from fullcycle.monitoring.check import check
from fullcycle.monitoring.history import History
from fullcycle.monitoring.policy import Situation, decide
from fullcycle.monitoring.retraining import roll_back, take_snapshot
from fullcycle.params import Params
from fullcycle.params.retrain import Retrain
from fullcycle.release.registry import Registry
from fullcycle.reports.monitor import Alert
from fullcycle.workspace import Workspace
from tests.monitoring.traffic import FLIPPED, send
from tests.projects import Project, command, customers

NOW = datetime.now(UTC)
FAST = "--target", "churned", "--effort", "fast", "--set", "train.models=[linear]"


@pytest.mark.parametrize(
    ("kinds", "labels", "others", "action"),
    [
        ([], 500, {}, "wait"),
        ([], 5000, {}, "retrain"),
        (["performance"], 500, {}, "retrain"),
        (["performance"], 100, {}, "label"),
        (["performance"], 500, {"last": NOW - timedelta(hours=1)}, "wait"),
        (["performance"], 500, {"last": NOW - timedelta(hours=30)}, "retrain"),
        (["performance"], 500, {"last": NOW - timedelta(hours=30), "last_was_in_vain": 1}, "wait"),
        (["performance"], 500, {"on_trial": True}, "wait"),
        ([], 500, {"sign_of_harm": "Its loss has risen."}, "retrain"),
        (["drift"], 0, {}, "label"),
        (["drift"], 500, {"drift_is_labelled": True}, "wait"),
        (["performance", "worse_than_previous"], 500, {}, "roll_back"),
    ],
)
def test_the_policy(kinds, labels, others, action):
    alerts = [Alert(kind=k, change="", advice="", id=1, version=1, opened=NOW) for k in kinds]
    seen = Situation(alerts, labels, learnt_rows=10_000, now=NOW, **{"last": None} | others)
    assert decide(seen, Retrain()).action == action


def test_the_schedule_needs_new_labels_too():
    plans = [decide(Situation([], n, 10_000, None, NOW), Retrain(), True) for n in (0, 500)]
    assert [plan.action for plan in plans] == ["wait", "retrain"]


@pytest.mark.parametrize("setting", [{"monitor": "soon"}, {"cycle": "3 months"}, {"retrain": "1s"}])
def test_a_bad_schedule_is_named(setting):
    with pytest.raises(FullcycleError, match=f"schedule.{next(iter(setting))}"):
        Params.parse({"data": {"source": "a.csv"}, "schedule": setting})


def test_in_time_order_only_the_newest_labels_are_held_out_and_a_worse_model_goes(tmp_path):
    days = pl.date_range(datetime(2019, 1, 1), datetime(2021, 1, 1), eager=True)[:600]
    rows = customers(600).with_columns(day=days)
    project = Project.init(tmp_path, rows, *FAST, "--time", "day").run_stages()
    project.set("retrain.recent_rows", 1200)
    wrong = customers(1000, 1).with_columns(FLIPPED, day=datetime(2022, 1, 1))
    send(project, wrong, labelled=True)
    assert take_snapshot(project.workspace, NOW) == 1000
    project.run_stages()

    test = pl.read_parquet(project.workspace.split("test"))
    assert test["spend"].to_list() == wrong["spend"].tail(250).to_list()
    assert project.report("collect")["rows"] == 1200
    assert "oldest 400 rows" in str(project.report("collect")["remarks"])
    assert project.report("deploy")["decision"] == "promoted"

    send(project, customers(500, 2).with_columns(day=datetime(2022, 2, 1)), labelled=True)
    report = check(project.workspace)
    assert report.plan.action == "roll_back"
    roll_back(project.workspace, report)
    project.run_stages()
    assert Registry(project.workspace.registry).live() == 1
    assert "worse_than_previous" not in str(project.report("monitor")["alerts"])


def test_old_rows_do_not_veto_a_model_of_traffic_that_has_changed_and_names_no_group(tmp_path):
    project = Project.init(tmp_path, customers(3000), *FAST, "--sensitive", "gender").run_stages()
    changed = customers(9000, 1).with_columns(FLIPPED, gender=pl.lit(None, pl.String))
    send(project, changed, labelled=True)
    take_snapshot(project.workspace, NOW)
    project.run_stages()
    audit, decided = project.report("audit"), project.report("deploy")
    assert [group["name"] for group in audit["attributes"][0]["groups"]] == ["f", "m"]
    assert audit["rows"] + audit["rows_without_groups"] == project.report("split")["test"]
    assert decided["decision"] == "promoted"


@pytest.mark.parametrize(("end", "again"), [(KeyboardInterrupt, True), (FullcycleError, False)])
def test_a_retraining_is_run_again_if_it_was_stopped_but_not_if_it_failed(tmp_path, end, again):
    with pytest.raises(end), under_way(Workspace(tmp_path)):
        raise end("")
    assert was_cut_short(Workspace(tmp_path)) == again


def test_traffic_reaches_training_only_through_a_snapshot(project):
    send(project, customers(300, 1).with_columns(churned=pl.lit("maybe")), labelled=True)
    assert project.run_stages("collect").report("collect")["rows"] == 1500
    take_snapshot(project.workspace, NOW)
    assert project.run_stages("collect").report("collect")["rows"] == 1800
    with pytest.raises(FullcycleError, match="neither of the two classes"):
        project.run_stages("validate")


def test_replay_compares_three_ways_and_leaves_the_project_alone(tmp_path):
    project = Project.init(tmp_path, customers(500), *FAST, "--time", "row_order")
    project.set("monitor.window", 500)
    pl.concat([customers(500), customers(1500, 1).with_columns(FLIPPED)]).write_csv(
        tmp_path / "all.csv"
    )
    options = "--label-delay", 0, "--set", "retrain.recent_rows=500"
    found = json.loads(project.fullcycle("replay", "all.csv", *options, "--json").stdout)

    never, policy, always = found["strategies"].values()
    assert found["rows"] == 1500
    assert never["score"]["value"] < 0.3 < 0.5 < policy["score"]["value"]
    assert 1 <= policy["retrains"] <= always["retrains"] == 2
    assert found["share_of_gain"]["accuracy"] > 0.9
    assert not any(
        (tmp_path / name).exists() for name in ("traffic", "registry", "labelled_traffic")
    )
    with History.of(Workspace(tmp_path / "replay")) as history:
        assert [window.version for window in history.windows()][:2] == [1, 2]
    assert "replay" not in command("git", "status", "--short", cwd=tmp_path).stdout
    assert "not a replay" in project.fullcycle("replay", "--into", ".", ok=False).stderr

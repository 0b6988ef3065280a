"""The gate in real projects."""

import shutil

import numpy as np
import polars as pl
import pytest
from sklearn.datasets import load_iris

from fullcycle.monitoring.trial import review_trial
from fullcycle.release.evidence import CARD, VERDICT
from fullcycle.release.registry import Registry
from fullcycle.reports.deploy import Verdict
from tests.projects import Project, customers
from tests.serving.servers import serving

LINEAR = ("--set", "train.models=[linear]", "--effort", "fast")


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    root = tmp_path_factory.mktemp("gate") / "churn"
    options = ("--target", "churned", "--sensitive", "gender", *LINEAR)
    return Project.init(root, customers(4000), *options).run_stages()


@pytest.fixture
def churn(first, tmp_path):
    return first.copy(tmp_path / "churn")


def rerun(project, data=None, **settings):
    if data is not None:
        data.write_csv(project.root / "data.csv")
        (project.root / "contract.json").unlink()
    for key, value in settings.items():
        project.set(key.replace("__", "."), value)
    return project.run_stages().report("deploy")


def check(report, name):
    return next(each for each in report["checks"] if each["name"] == name)


def improve(project):
    """Spend acts through a step, which a linear model sees only in buckets."""
    report = rerun(project, train__linear__buckets=8)
    assert (report["decision"], report["version"]) == ("promoted", 2), report["reasons"]
    return Registry(project.workspace.registry)


@pytest.mark.parametrize(("shuffled", "decision"), [(False, "promoted"), (True, "held")])
def test_iris_deploys_and_its_shuffled_labels_do_not(tmp_path, shuffled, decision):
    iris = load_iris()
    labels = np.random.default_rng(0).permutation(iris.target) if shuffled else iris.target
    rows = pl.DataFrame(iris.data).with_columns(species=iris.target_names[labels])
    report = Project.init(tmp_path, rows, "--target", "species").run_stages().report("deploy")
    assert report["decision"] == decision
    assert bool(report["next_steps"]) == shuffled


def test_running_again_changes_nothing(churn):
    assert churn.report("deploy")["decision"] == "promoted"
    written = []
    for _ in range(2):
        (churn.workspace.cache / "deploy.done").unlink(missing_ok=True)
        churn.run_stages("deploy")
        files = [churn.root / "reports/deploy.json", *churn.root.glob("registry/**/*.*")]
        written.append([file.read_bytes() for file in sorted(files)])
    assert written[0] == written[1]
    assert churn.report("deploy")["decision"] == "unchanged"


def test_an_empty_registry_is_filled_but_not_in_an_experiment(churn, monkeypatch):
    shutil.rmtree(churn.workspace.registry)
    monkeypatch.setenv("DVC_EXP_NAME", "trial")
    assert churn.run_stages("deploy", "report").report("deploy")["version"] is None
    assert not churn.workspace.registry.exists()
    monkeypatch.delenv("DVC_EXP_NAME")
    assert churn.run_stages("deploy").report("deploy")["version"] == 1


def test_a_worse_model_is_held_with_its_reasons_on_record(churn):
    report = rerun(churn, train__linear__strength=3000)
    assert (report["decision"], report["version"], report["candidate"]) == ("held", 1, 2)
    assert "worse than v1" in check(report, "live")["reason"]
    assert "models promote 2 --force --reason" in report["next_steps"][-1]
    stored = Verdict.read(churn.root / "registry/v2" / VERDICT)
    assert (stored.passed, stored.against, stored.reasons) == (False, 1, report["reasons"])


def test_an_equal_model_needs_newer_data(churn):
    assert rerun(churn, train__linear__penalty="l1")["decision"] == "held"
    report = rerun(churn, pl.concat([customers(4000), customers(1000, seed=1)]))
    assert report["decision"] == "promoted"


def test_a_new_threshold_rule_is_released(churn):
    report = rerun(churn, train__threshold__min_recall=0.9)
    assert report["decision"] == "promoted"


def test_only_rows_that_the_live_model_has_not_seen_count(churn):
    before = pl.read_parquet(churn.workspace.split("test"))["__row"]
    # Without a column, rows get other keys and fall on other sides.
    shutil.rmtree(churn.workspace.artifacts)
    report = rerun(churn, customers(4000).with_columns(visits=pl.int_range(4000) % 7))
    after = pl.read_parquet(churn.workspace.split("test"))["__row"]
    shared = len(set(before) & set(after))
    assert 0.9 * shared <= check(report, "live")["changes"][0]["rows"] <= shared < len(after) / 2


@pytest.mark.parametrize("action", ["rollback", "promote"])
def test_a_choice_by_hand_is_never_undone(churn, action):
    improve(churn).make_live(1, action, "Customers complained.")
    report = churn.run_stages("deploy").report("deploy")
    assert (report["decision"], report["version"]) == ("unchanged", 1)


@pytest.mark.parametrize(
    ("data", "settings", "flaw"),
    [
        (None, {"data__ignore": ["spend"]}, "uses 'spend'"),
        (customers(4000).drop("spend"), {}, "needs 'spend'"),
        (None, {"data__target": ["age"], "scope__metric": None}, "predicts another target"),
    ],
)
def test_a_live_model_can_be_no_yardstick(churn, data, settings, flaw):
    report = rerun(churn, customers(4000) if data is None else data, **settings)
    assert report["decision"] == "promoted"
    assert flaw in check(report, "live")["reason"]


def test_a_live_model_with_fewer_classes_is_still_compared(churn):
    rows = customers(4000)
    tier = np.digitize(np.random.default_rng(0).normal(rows["age"], 8), [33, 48, 63])
    rows = rows.with_columns(churned=np.array([*"abcd"])[tier])
    assert rerun(churn, rows.filter(tier < 3), data__positive=None)["version"] == 2
    assert "better than v2" in check(rerun(churn, rows), "live")["reason"]


def test_with_no_sensitive_column_the_likely_ones_are_named(churn):
    report = rerun(churn, data__sensitive=[])
    assert check(report, "audit")["outcome"] == "not_applicable"
    assert churn.report("audit")["likely_sensitive"] == ["age", "gender"]


def test_an_inconclusive_audit_blocks_only_if_asked_to(churn):
    shutil.rmtree(churn.workspace.registry)
    held = rerun(churn, audit__tolerance=0.05, deploy__block_inconclusive=True)
    assert (held["decision"], check(held, "audit")["outcome"]) == ("held", "inconclusive")
    assert rerun(churn, deploy__block_inconclusive=False)["decision"] == "promoted"


def test_a_model_that_answers_otherwise_than_in_evaluation_is_held(churn):
    shutil.rmtree(churn.workspace.registry)
    np.save(churn.workspace.test_scores, np.load(churn.workspace.test_scores) ** 1.1)
    report = churn.run_stages("deploy").report("deploy")
    assert (report["decision"], check(report, "answers")["outcome"]) == ("held", "fail")


def test_a_canary_waits_for_its_trial(churn):
    report = rerun(churn, train__linear__buckets=8, deploy__rollout="canary")
    assert (report["decision"], report["on_trial"], report["version"]) == ("held", True, 1)
    assert churn.run_stages("deploy").report("deploy")["decision"] == "unchanged"
    assert len(Registry(churn.workspace.registry).history().trials) == 1


def test_a_trial_that_fails_a_later_check_is_withdrawn(churn):
    assert rerun(churn, train__linear__buckets=8, deploy__rollout="canary")["on_trial"]
    churn.set("scope.floor", 0.99)
    report = churn.run_stages("deploy").report("deploy")
    assert (report["decision"], report["on_trial"], report["version"]) == ("held", False, 1)
    [trial] = Registry(churn.workspace.registry).history().trials
    assert trial.ending.outcome == "withdrawn"
    assert "misses the floor" in trial.ending.reason


def test_a_trial_that_its_labels_won_is_no_choice_by_hand(churn):
    rerun(churn, train__linear__buckets=8, deploy__rollout="shadow", deploy__share=1)
    assert rerun(churn, train__linear__strength=3000)["candidate"] == 3
    rows = customers(5000, seed=1)
    with serving(churn.root) as client:
        answers = client.post("/predict", json=rows.to_dicts()).json()["predictions"]
        pairs = zip(answers, rows["churned"], strict=True)
        labels = [{"prediction_id": each["prediction_id"], "label": y} for each, y in pairs]
        client.post("/feedback", json=labels)
    assert review_trial(churn.workspace).verdict == "promote"
    report = churn.run_stages("deploy").report("deploy")
    assert (report["decision"], check(report, "live")["outcome"]) == ("held", "fail")


def test_a_watched_condition_that_no_row_meets_holds_the_model(churn):
    shutil.rmtree(churn.workspace.registry)
    churn.set("deploy.watch", ["plan = 'Basic'"])
    report = churn.run_stages("deploy").report("deploy")
    assert report["decision"] == "held"
    assert "No row of the data meets" in report["reasons"][0]


def test_the_card_keeps_the_users_text_as_text(churn):
    churn.set("scope.foreseen_harms", "Offers | withheld\n<img src=x> [see](here)")
    churn.run_stages("deploy", "report")
    card = (churn.root / "reports" / CARD).read_text()
    assert card == (churn.root / "registry/v1" / CARD).read_text()
    assert r"| Foreseen harms | Offers \| withheld \<img src=x> \[see\](here) |" in card
    for part in (
        "MD5 of artifacts/train.parquet",
        "| roc_auc | 0.",
        "### By gender",
        "weak slices",
    ):
        assert part in card

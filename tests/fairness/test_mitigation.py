import numpy as np
import polars as pl
import pytest
from scipy.special import expit, softmax

import fullcycle
from fullcycle.analysis.fairness.groups import Partition
from fullcycle.params.fairness import Fairness
from fullcycle.release.registry import Registry
from fullcycle.schema.grouping import Grouping
from fullcycle.tasks import Binary, Multiclass, Multilabel, Regression
from fullcycle.training.mitigation.shifts import Balancer
from tests.projects import Project


def applicants(rows=8000):
    """Men are hired more often, and a club gives sex away."""
    rng = np.random.default_rng(0)
    male, skill = rng.random(rows) < 0.5, rng.normal(size=rows).round(3)
    hired = rng.random(rows) < expit(2 * skill + 3 * male - 1.5)
    club = np.where(male ^ (rng.random(rows) < 0.1), "rugby", "netball")
    years = rng.normal(10, 3, rows).round(2)
    columns = {"skill": skill, "years": years, "club": club, "sex": np.where(male, "M", "F")}
    return pl.DataFrame(columns | {"hired": np.where(hired, "yes", "no")})


@pytest.fixture(scope="module")
def unfair(tmp_path_factory):
    options = ("--target", "hired", "--sensitive", "sex", "--effort", "fast")
    return Project.init(tmp_path_factory.mktemp("hiring"), applicants(), *options).run_stages()


def test_an_unfair_model_is_held_and_the_data_says_why(unfair):
    audit, deploy = unfair.report("audit"), unfair.report("deploy")
    assert (audit["verdict"], deploy["decision"]) == ("fail", "held")
    assert "set train.fairness to" in deploy["next_steps"][0]
    assert "sex" not in unfair.report("train")["features"]
    women, men = audit["data"][0]["groups"]
    assert men["label_rates"]["yes"] > women["label_rates"]["yes"] + 0.2
    assert [proxy["feature"] for proxy in audit["data"][0]["proxies"]] == ["club"]


@pytest.mark.parametrize("method", ["constrained", "thresholds"])
def test_the_offered_setting_replaces_an_unfair_live_model(unfair, tmp_path, method):
    project = unfair.copy(tmp_path / "hiring")
    Registry(project.workspace.registry).make_live(1, "promote", "Forced.")
    remedy = next(each for each in project.report("audit")["remedies"] if each["method"] == method)
    project.set("train.fairness", remedy["setting"])
    project.run_stages()
    assert project.report("deploy")["version"] == 2
    assert "fails the fairness audit" in " ".join(project.report("deploy")["reasons"])
    assert project.report("audit")["attributes"][0]["gaps"][0]["size"]["value"] < 0.1
    accuracy = project.report("evaluate")["test"]["accuracy"]
    assert accuracy == pytest.approx(remedy["best"]["score"], abs=0.03)

    model, rows = fullcycle.load(project.root), applicants(200)
    answers = model.predict(rows)
    assert answers.equals(model.predict(rows.with_columns(pl.col("sex").str.to_lowercase())))
    if method == "constrained":
        assert answers.equals(model.predict(rows.drop("sex")))
    else:
        assert model.predict(rows.with_columns(sex=None)).height == 200
        with pytest.raises(fullcycle.FullcycleError, match="lack the column 'sex'"):
            model.predict(rows.drop("sex"))


def test_a_remedy_that_ruins_the_model_is_not_offered(unfair, tmp_path):
    project, rows = unfair.copy(tmp_path / "pay"), applicants(4000)
    # The club says too little of sex for a blind correction to work with.
    hint = np.random.default_rng(1).normal((rows["sex"] == "M").to_numpy() * 1.0, 8).round(3)
    pay = (pl.col("skill") + 2 * (pl.col("sex") == "M") + pl.col("years") / 10).round(3)
    rows.with_columns(club=hint, hired=pay).write_csv(project.root / "data.csv")
    (project.root / "contract.json").unlink()
    project.set("scope.metric", "rmse")
    project.set("data.positive", None)
    blind, told = project.run_stages().report("audit")["remedies"]
    assert blind["setting"] is None
    assert told["best"]["score"] < told["curve"][0]["score"]


def classes(task, rng, lean):
    raw = rng.normal(size=(len(lean), len(task.outputs))) * 1.5
    raw[:, 0] += lean
    if isinstance(task, Multiclass):
        return np.eye(3)[(raw + rng.gumbel(size=raw.shape)).argmax(axis=1)], softmax(raw, axis=1)
    return (rng.random(raw.shape) < expit(raw)) * 1.0, expit(raw)


@pytest.mark.parametrize(
    ("task", "criterion"),
    [
        (Binary(targets=["y"], classes=["a", "b"], threshold=0.3), "equal_opportunity"),
        (Binary(targets=["y"], classes=["a", "b"]), "demographic_parity"),
        (Binary(targets=["y"], classes=["a", "b"]), "four_fifths"),
        (Binary(targets=["y"], classes=["a", "b"]), "predictive_parity"),
        (Multiclass(targets=["y"], classes=["a", "b", "c"]), "equalized_odds"),
        (Multilabel(targets=["y"], classes=["a", "b"]), "equalized_odds"),
        (Regression(targets=["y"]), "equalized_odds"),
    ],
)
def test_shifts_close_the_gap_for_every_task_and_criterion(task, criterion):
    rng, group = np.random.default_rng(0), np.arange(9000) % 3
    if isinstance(task, Regression):
        scores = rng.normal(500, 100, (9000, 1))
        truth = scores + rng.normal(30 * group[:, None], 20)
    else:
        truth, scores = classes(task, rng, group - 1.0)
    partition = Partition.of(Grouping(column="g"), pl.DataFrame({"g": group}))
    balancer = Balancer(task, truth, scores, [partition], Fairness(criterion=criterion))
    shifts = balancer.solve(np.eye(3)[group], 0.05)
    shifted = task.link.activate(task.link.invert(scores) + shifts[group] + shifts[-1])
    assert balancer.gap(shifted) < 0.06 < 0.075 < balancer.gap(scores)
    assert task.errors(truth, shifted).mean() < 1.25 * task.errors(truth, scores).mean()

import json
from types import SimpleNamespace

import numpy as np
import polars as pl
from scipy.special import expit

import fullcycle
from fullcycle.improvement.loop import Result, search
from fullcycle.params import Params
from fullcycle.reports.improve import ImproveReport, Remedy
from fullcycle.tasks import Binary
from tests.projects import Project, command


class EqualModels:
    """Every experiment gives another model that is exactly as good."""

    def __init__(self, seed, **improve):
        self.rng, self.results, self.asked = np.random.default_rng(seed), {}, []
        self.params = Params.parse({"data": {"source": "x"}, "improve": improve})
        self.truth = self.rng.integers(2, size=(400, 1)).astype(float)

    def run(self, settings):
        self.asked.append(settings)
        task, rows = Binary(targets=["y"], classes=["a", "b"]), np.arange(400)
        reports = SimpleNamespace(metric="log_loss"), SimpleNamespace(next_steps=[])
        scores = expit(self.rng.normal(0, 0.3, (400, 1)))
        self.results[name := str(len(self.asked))] = Result(
            self.params, task, rows, rows, self.truth, scores, *reports
        )
        return name

    def result(self, name):
        return self.results[name]

    def searched(self):
        report = ImproveReport(inputs="", start=self.run({}), metric="log_loss")
        offers = [
            Remedy(finding="", settings={"train.seed": n, "train.forest.trees": n})
            for n in range(1, 20)
        ]
        return list(search(self, report, lambda *_: offers))


def test_noise_is_seldom_taken_for_a_gain():
    assert (
        np.mean([any(t.kept for t in EqualModels(seed).searched()) for seed in range(300)]) <= 0.06
    )


def test_pinned_settings_are_left_alone_and_the_budget_holds():
    lab = EqualModels(0, pin=["train.forest"], trials=3)
    assert len(lab.searched()) == 3
    assert {key for settings in lab.asked for key in settings} == {"train.seed"}


def test_improve_mends_an_underfit_model_and_changes_nothing_until_asked(tmp_path):
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 1500))
    rows = pl.DataFrame({"a": a, "b": b, "y": 4 * a * b + rng.logistic(size=1500) > 0})
    project = Project.init(tmp_path, rows, "--effort", "fast", "--set", "improve.trials=1")
    (tmp_path / ".gitignore").write_text("data.csv\n")
    project.set("train.models", ["linear"])

    def tree():
        return command("git", "status", "--short", cwd=tmp_path).stdout, (
            tmp_path / "params.yaml"
        ).read_text()

    before = tree()
    (trial,) = json.loads(project.fullcycle("improve", "--json").stdout)["trials"]
    assert trial["kept"]
    assert tree() == before
    assert not project.workspace.registry.exists()
    assert trial["experiment"] in project.dvc("exp", "show", "--json").stdout

    applied = json.loads(project.fullcycle("improve", "--apply", "--json").stdout)
    assert applied["trials"] == [trial], "it resumed instead of starting again"
    assert project.run_stages().report("evaluate")["test"]["roc_auc"] > 0.8
    assert fullcycle.load(tmp_path).predict(rows).height == 1500

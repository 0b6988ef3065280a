import json
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from scipy.special import expit

import fullcycle
from fullcycle.errors import FullcycleError
from fullcycle.improvement.loop import Result, search
from fullcycle.improvement.pins import check_pins
from fullcycle.improvement.remedies import remedies
from fullcycle.params import Params
from fullcycle.project.repository import IDENTITY
from fullcycle.reports.improve import ImproveReport, Remedy
from fullcycle.reports.slices import Condition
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


def test_a_misspelt_pin_is_refused():
    check_pins(EqualModels(0, pin=["train.models", "train.forest", "augment"]).params)
    with pytest.raises(FullcycleError, match=r"Did you mean 'train\.models'"):
        check_pins(EqualModels(0, pin=["train.model"]).params)


def test_high_variance_in_text_calls_for_transfer_distortions_and_weight_on_weak_slices():
    def weak(column):
        condition = Condition(column=column, test="within", up_to=20)
        return SimpleNamespace(columns=[column], conditions=[condition], rule=str(condition))

    diagnosis = SimpleNamespace(
        verdict="high_variance",
        next_steps=[],
        importance=[],
        labels=SimpleNamespace(suspects=0),
        slices=[weak("age"), weak("text (length)")],
    )
    linear = SimpleNamespace(members=["linear"])
    trained = SimpleNamespace(
        input="text", features=["text"], augmentation=[], leaderboard=[linear], chosen=linear
    )
    params = Params.parse({"data": {"source": "x", "sensitive": ["age"]}})
    _, transfer, slips, _, weight = remedies(diagnosis, trained, params)
    assert transfer.settings == {"train.models": ["linear", "pretrained"]}
    assert "misspell" in slips.settings["augment.recipes"][0]
    assert weight.finding == "weak where text (length) <= 20"


def test_improve_mends_an_underfit_model_and_changes_nothing_until_asked(tmp_path):
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 1500))
    rows = pl.DataFrame({"a": a, "b": b, "y": 4 * a * b + rng.logistic(size=1500) > 0})
    command("git", "init", cwd=tmp_path)
    (tmp_path / ".gitignore").write_text("data.csv\n")
    project = Project.init(tmp_path / "ml", rows, "--effort", "fast", "--set", "improve.trials=1")
    assert "Commit the project" in project.fullcycle("improve", ok=False).stderr
    command("git", "add", ".", cwd=tmp_path)
    command("git", *IDENTITY, "commit", "--message", "Start", cwd=tmp_path)
    project.set("train.models", ["linear"])

    def tree():
        """Not even for a moment may it be otherwise, since a kill can come at any moment."""
        asked = [command("git", each, cwd=tmp_path).stdout for each in ("status", "reflog")]
        return asked, (project.root / "params.yaml").stat().st_mtime_ns

    before = tree()
    (trial,) = json.loads(project.fullcycle("improve", "--json").stdout)["trials"]
    assert trial["kept"]
    assert tree() == before
    assert not project.workspace.registry.exists()
    assert trial["experiment"] in project.dvc("exp", "show", "--json").stdout

    applied = json.loads(project.fullcycle("improve", "--apply", "--json").stdout)
    assert applied["trials"] == [trial], "it resumed instead of starting again"
    assert project.run_stages().report("evaluate")["test"]["roc_auc"] > 0.8
    assert fullcycle.load(project.root).predict(rows).height == 1500

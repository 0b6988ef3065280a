import json
import os
import re
import shutil
import sys
from pathlib import Path

import polars as pl
import pytest

import fullcycle
from fullcycle.analysis.held_out import HeldOut
from fullcycle.schema.columns import ROW
from fullcycle.stages import augment, fingerprints
from fullcycle.stages.runner import run_stage
from tests.projects import Project, command, customers

ALWAYS = {"collect", "deploy", "monitor"}
WATCH_SOCKETS = """
import os, sys

def note(event, arguments):
    if event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    with open(os.path.join(os.path.dirname(__file__), "hosts"), "a") as hosts:
        print(os.fsdecode(host), file=hosts)

sys.addaudithook(note)
"""


def rerun(project):
    return set(re.findall(r"Running stage '(\w+)'", project.dvc("repro").stdout)) - ALWAYS


def commit(project):
    command("git", "add", "-A", cwd=project.root)
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    command("git", *identity, "commit", "-m", "Run", cwd=project.root)


def test_a_change_reruns_the_stages_that_it_affects_and_no_others(project):
    project.dvc("repro")
    commit(project)
    assert rerun(project) == set()
    assert command("git", "status", "--short", cwd=project.root).stdout == ""
    project.set("audit.tolerance", 0.2)
    assert rerun(project) == {"audit", "report"}
    customers(1600).write_csv(project.root / "data.csv")
    assert rerun(project) >= {"validate", "split", "train", "evaluate", "analyze"}
    assert "roc_auc" in project.dvc("metrics", "diff").stdout
    project.dvc("plots", "show")
    assert "Predicted against actual" in (project.root / "dvc_plots/index.html").read_text()


def test_an_experiment_trains_but_releases_nothing(project):
    commit(project)
    registry = sorted((project.root / "registry").iterdir())
    project.dvc("exp", "run", "--temp", "-S", "train.models=[forest]", "--name", "trial")
    assert "trial" in project.dvc("exp", "show", "--json").stdout
    assert sorted((project.root / "registry").iterdir()) == registry


def test_changed_code_changes_the_fingerprints_of_the_stages_that_run_it(
    project, tmp_path, monkeypatch
):
    def taken():
        for cached in (fingerprints._module, fingerprints._file, fingerprints._templates):
            cached.cache_clear()
        return fingerprints.fingerprints(project.workspace)

    def changed_by(change):
        before = taken()
        change()
        return {stage for stage, after in taken().items() if after != before[stage]}

    package = shutil.copytree(fingerprints.PACKAGE, tmp_path / "fullcycle")
    project.set("train.models", ["own:model"])
    with monkeypatch.context() as patch:
        patch.setattr(fingerprints, "PACKAGE", package)
        assert "train" in changed_by(lambda: (project.root / "own.py").write_text("model = 1"))
        assert changed_by(lambda: (package / "data/splitting.py").write_text("")) <= {
            "split",
            "validate",
        }
        boosting = changed_by(lambda: (package / "training/families/boosting.py").write_text(""))
        assert "train" in boosting
        assert not boosting & {"validate", "split", "evaluate"}
        assert len(changed_by(lambda: patch.setattr(fingerprints, "version", lambda _: "9"))) == 11
    taken()


def test_a_setting_edited_during_a_stage_fails_it(project, monkeypatch):
    monkeypatch.setattr(augment, "run", lambda _: project.set("augment.rare_share", 0.5))
    with pytest.raises(fullcycle.FullcycleError, match="changed while augment was running"):
        run_stage(project.workspace, "augment")


@pytest.fixture
def hosts_reached(tmp_path_factory, monkeypatch):
    """Gives each host that a Python process started by the test has looked up or written to."""
    folder = tmp_path_factory.mktemp("watch")
    (folder / "sitecustomize.py").write_text(WATCH_SOCKETS)
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    return lambda: set((folder / "hosts").read_text().split())


def test_run_follows_the_graph_with_the_users_stages_agrees_with_dvc_and_stays_on_loopback(
    deployed, tmp_path, hosts_reached
):
    customers().write_csv(tmp_path / "data.csv")
    project, options = Project(tmp_path), ["--target", "churned", "--sensitive", "gender"]
    project.fullcycle("init", ".", "--data", "data.csv", *options)
    graph = project.root / "dvc.yaml"
    own = "  mine:\n    cmd: cp reports/metrics.json mine.json\n    deps: [reports/metrics.json]\n"
    graph.write_text(
        graph.read_text().replace("stages:\n", f"stages:\n{own}    outs: [mine.json]\n")
    )
    assert json.loads(project.fullcycle("run", "--json").stdout)["version"] == 1
    assert (
        json.loads((project.root / "mine.json").read_text()) == deployed.report("evaluate")["test"]
    )

    assert hosts_reached() - {"localhost", "::1"} == {"127.0.0.1"}

    (project.root / ".dvc/tmp/rwlock").write_text("")  # as a kill or a full disk may leave it
    customers().drop("age").write_csv(project.root / "data.csv")
    assert "'age'" in project.fullcycle("run", ok=False).stderr
    assert fullcycle.load(project.root).predict(customers(3)).height == 3


def test_a_loaded_bundle_imports_no_training_library(deployed):
    script = (
        "import sys, fullcycle, polars;"
        "fullcycle.load('.').predict(polars.read_csv('data.csv'));"
        "print(*sys.modules)"
    )
    imported = set(command(sys.executable, "-c", script, cwd=deployed.root).stdout.split())
    assert "onnxruntime" in imported
    assert not imported & {
        "tensorflow",
        "keras",
        "sklearn",
        "lightgbm",
        "prefect",
        "dvc",
        "great_expectations",
    }


def test_pandas_rows_keep_their_index(deployed):
    rows = customers(5).to_pandas().set_axis(list("abcde"))
    answers = fullcycle.load(deployed.root).predict(rows)
    assert list(answers.index) == list("abcde")
    assert list(answers) == ["prediction", "probability_no", "probability_yes"]


def test_the_repository_is_a_project_as_init_writes_it():
    root = Path(__file__).parents[2]
    assert (root / "dvc.yaml").read_text() == (
        root / "fullcycle/project/template/stages.yaml"
    ).read_text()


def test_a_model_that_starts_from_a_version_is_judged_on_rows_new_to_it(project):
    project.set("train.models", ["pretrained"])
    project.set("train.pretrained.model", "v1")
    with pytest.raises(fullcycle.FullcycleError, match="v1 has learnt all but 0 of the dev rows"):
        project.run_stages("train")
    pl.concat([customers(), customers(600, seed=1)]).write_csv(project.root / "data.csv")
    workspace = project.run_stages().workspace
    rows = pl.read_parquet([workspace.split("train"), workspace.split("dev")])
    assert rows[HeldOut.read(workspace.held_out).positions][ROW].min() >= 1500

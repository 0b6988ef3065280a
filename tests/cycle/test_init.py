import json

import pytest

from fullcycle.project.settings import SettingsFile
from tests.projects import Project, command, customers


@pytest.fixture
def data(tmp_path):
    customers(200).write_csv(tmp_path / "customers.csv")
    return tmp_path / "customers.csv"


def git(folder, *words):
    return command("git", *words, cwd=folder).stdout.split()


def test_init_prints_what_it_inferred_and_commits_only_its_own_files(data):
    done = command("fullcycle", "init", ".", "--data", data.name, "--json", cwd=data.parent)
    created = json.loads(done.stdout)
    assert (created["task"], created["target"]) == ("binary", ["churned"])
    assert "params.yaml" in git(data.parent, "ls-files")
    assert git(data.parent, "status", "--short") == ["??", "customers.csv"]
    assert "analytics = false" in (data.parent / ".dvc/config").read_text()


def test_inside_the_users_repository_nothing_is_staged_or_committed(data):
    git(data.parent, "init")
    git(data.parent, "add", data.name)
    project = Project.init(data.parent / "churn", data)
    assert git(data.parent, "ls-files") == [data.name]
    assert git(data.parent, "rev-list", "--all") == []
    project.dvc("repro", "collect")
    assert project.report("collect")["rows"] == 200


def test_init_never_overwrites(data):
    (data.parent / "params.yaml").write_text("mine: 1")
    done = command("fullcycle", "init", ".", "--data", data, cwd=data.parent, ok=False)
    assert "already has 'params.yaml'" in done.stderr
    assert (data.parent / "params.yaml").read_text() == "mine: 1"


@pytest.mark.parametrize(
    ("option", "value", "hint"),
    [
        ("--target", "churnd", "'churned'"),
        ("--sensitive", "gendr", "'gender'"),
        ("--metric", "auc_roc", "roc_auc"),
        ("--set", "train.efort=fast", "'effort'"),
        ("--set", "train.models=[lineer]", "'linear'"),
        ("--effort", "quick", "'fast'"),
    ],
)
def test_a_misspelling_is_refused_with_the_nearest_name_and_nothing_is_written(
    data, option, value, hint
):
    done = command(
        "fullcycle", "init", "new", "--data", data, option, value, cwd=data.parent, ok=False
    )
    assert hint in done.stderr
    assert not (data.parent / "new").exists()


@pytest.mark.parametrize(
    "models", ["[linear] # c", "# c\n  - linear", "\n  # c\n  - linear # d\n\n", "linear # c"]
)
def test_editing_a_setting_keeps_the_rest_of_the_file(tmp_path, models):
    path = tmp_path / "params.yaml"
    path.write_text(
        f"data:\n  source: a # mine\ntrain:\n  models: {models}\n  seed: 3\nsplit:\n  dev: 0.1\n"
    )
    settings = SettingsFile(path)
    settings.set("train.models", ["forest", "own:model"])
    settings.set("train.boosting.leaves", 4)
    edited = settings.checked()
    assert (edited.train.models, edited.train.seed, edited.split.dev) == (
        ["forest", "own:model"],
        3,
        0.1,
    )
    assert edited.train.boosting.leaves == 4
    assert "# mine" in settings.text()

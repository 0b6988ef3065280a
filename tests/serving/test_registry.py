import hashlib
import json
import subprocess
import sys

import numpy as np
import pytest

from fullcycle.errors import FullcycleError
from fullcycle.monitoring.trial import judge, review_trial, trial_standing
from fullcycle.release.evidence import VERDICT
from fullcycle.release.export import export_version
from fullcycle.release.registry import Registry
from fullcycle.reports.deploy import Check, Verdict
from fullcycle.stats.measure import mean
from fullcycle.workspace import Workspace
from tests.projects import customers
from tests.serving.servers import ROW, add_version, chance, eventually, predict, serving


def models(project, *words):
    return json.loads(project.fullcycle("models", *words, "--json").stdout)


def test_a_version_records_what_it_was_made_from(deployed):
    lineage = models(deployed, "show", "v1")["lineage"]
    train = hashlib.md5(deployed.workspace.split("train").read_bytes()).hexdigest()
    assert lineage["data"]["artifacts/train.parquet"] == train
    assert train in (deployed.root / "dvc.lock").read_text()
    assert lineage["settings"]["data"]["target"] == ["churned"]
    assert len(lineage["commit"]) == 40 and lineage["libraries"]["numpy"] == np.__version__


def test_rollbacks_walk_back_and_are_on_record(project):
    registry = Registry(project.workspace.registry)
    for shift in (1, 2):
        registry.make_live(add_version(project, shift), "promote", "")
    assert models(project, "rollback", "--reason", "complaints")["live"] == 2
    assert registry.roll_back("") == 1
    assert "no version from before" in project.fullcycle("models", "rollback", ok=False).stderr
    assert [each["state"] for each in models(project, "list")] == ["live", *["rolled back"] * 2]
    step = models(project, "history")[-2]
    assert (step["action"], step["reason"]) == ("rollback", "complaints") and step["by"]


def test_a_later_run_does_not_undo_a_rollback(project):
    registry, worse = Registry(project.workspace.registry), add_version(project, 3)
    for version in (worse, 1):
        registry.make_live(version, "promote", "")
    registry.roll_back("")
    assert project.run_stages("deploy").report("deploy")["version"] == registry.live() == worse


def test_a_held_version_is_promoted_only_by_force(project):
    registry, version = Registry(project.workspace.registry), add_version(project, 1)
    failed = Check(name="live", outcome="fail", reason="It is worse.", next_step="Retrain.")
    Verdict(against=1, checks=[failed]).write(registry.folder(version) / VERDICT)
    assert "It is worse." in project.fullcycle("models", "promote", version, ok=False).stderr
    assert models(project, "promote", version, "--force", "--reason", "Needed.")["live"] == version
    assert "Forced past the gate" in registry.history().events[-1].reason


def test_a_damaged_version_is_not_promoted(project):
    registry, version = Registry(project.workspace.registry), add_version(project, 1)
    (registry.bundle(version) / "bundle.json").write_text("{}")
    with pytest.raises(FullcycleError, match="damaged"):
        registry.make_live(version, "promote", "")
    assert registry.live() == 1


@pytest.mark.parametrize(("mode", "shift", "live"), [("canary", 2, 1), ("shadow", 0.001, 2)])
def test_a_trial_takes_its_share_and_ends_as_labels_arrive(project, mode, shift, live):
    models(project, "promote", add_version(project, shift), f"--{mode}", 0.5)
    answered, labels = set(), []
    with serving(project.root) as client:
        for part in customers(1200, seed=5).iter_slices(20):
            answer = client.post("/predict", json=part.to_dicts()).json()
            answered.add(answer["model_version"])
            pairs = zip(answer["predictions"], part["churned"], strict=True)
            labels += [{"prediction_id": p["prediction_id"], "label": label} for p, label in pairs]
        assert answered == ({1, 2} if mode == "canary" else {1})
        assert review_trial(project.workspace).verdict == "wait"
        client.post("/feedback", json=labels)
        assert 200 <= trial_standing(project.workspace).labelled <= 1000
        assert review_trial(project.workspace).verdict != "wait"
        settled = {"status": "ok", "model_version": live, "trial_version": None}
        eventually(lambda: client.get("/health").json() == settled)
    assert Registry(project.workspace.registry).history().withdrew(2) == (live == 1)


def test_repeated_looks_seldom_withdraw_an_equal_version_or_promote_a_worse_one():
    rng, wrong = np.random.default_rng(0), np.zeros(2)
    for _ in range(200):
        live, tried = rng.exponential(size=4000) + rng.exponential(0.3, size=(2, 4000))
        for at, (worse, verdict) in enumerate([(1, "withdraw"), (1.02, "promote")]):
            looks = (
                judge(mean(live[:n]), mean(tried[:n] * worse), 0.02) for n in range(200, 4001, 200)
            )
            wrong[at] += any(found == verdict for _, found in looks)
    assert (wrong / 200 <= 0.05).all()


def test_pruning_spares_what_kept_versions_need(project):
    registry = Registry(project.workspace.registry)
    for shift in (1, 2, 3):
        registry.make_live(add_version(project, shift), "promote", "")
    add_version(project, 4)
    cache = project.root / ".dvc/cache/files/md5"
    needed = [cache / md5[:2] / md5[2:] for md5 in registry.version(4).lineage.data.values()]
    unused = [file for file in cache.glob("*/*") if file not in needed]
    (project.root / "dvc.lock").unlink()  # now only the versions refer to their data

    assert models(project, "prune", "--keep", 0, "--cache")["pruned"] == [2, 5]
    assert all(file.exists() for file in needed) and not all(file.exists() for file in unused)
    assert registry.roll_back("") == 3
    assert add_version(project, 5) == 6


def test_an_export_serves_from_its_own_code_with_no_training_library(client, served, tmp_path):
    requirements = " ".join(models(served, "export", tmp_path / "out")["requirements"])
    assert "onnxruntime==" in requirements
    for heavy in ("tensorflow", "scikit", "lightgbm", "prefect", "dvc", "pandas", "pillow"):
        assert heavy not in requirements
    assert not list((tmp_path / "out").rglob("*.parquet"))
    with serving(tmp_path / "out", command=[sys.executable, "serve.py"]) as exported:
        assert chance(predict(exported, ROW)[0]) == chance(predict(client, ROW)[0])
        assert predict(exported, files={"file": b"age,spend,plan\n30,12.5,basic\n"})
        assert exported.get("/v2/models/churn").status_code == 200
        assert exported.get("/openapi.json").status_code == 200
    code = "import fullcycle; fullcycle.load('.'); print(fullcycle.__file__)"
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path / "out", text=True)
    assert printed.startswith(str(tmp_path))


@pytest.mark.parametrize(
    ("url", "kept"),
    [
        ("postgresql://me:s3:cret@db:5432/log", "postgresql://me@db:5432/log"),
        ("postgres://db:5432/log?password=s3cret&user=me", "postgres://db:5432/log?user=me"),
        ("postgresql://me@db:5432/log", "postgresql://me@db:5432/log"),
    ],
)
def test_an_export_holds_no_password(project, tmp_path, url, kept):
    project.set("serve.log_url", url)
    export_version(project.workspace, 1, tmp_path / "out")
    assert Workspace(tmp_path / "out").params.serve.log_url == kept

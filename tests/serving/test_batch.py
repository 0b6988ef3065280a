import json
import shutil
from datetime import UTC, datetime, timedelta

import polars as pl
import pytest

from fullcycle.errors import FullcycleError
from fullcycle.monitoring.log import PredictionLog
from fullcycle.monitoring.retraining import take_snapshot
from fullcycle.release.registry import Registry
from fullcycle.serving.batch import Batch
from fullcycle.serving.job import score_source
from fullcycle.serving.model import Model
from fullcycle.serving.outputs import writer_for
from tests.projects import customers


@pytest.fixture
def model(project):
    return Model.load(Registry(project.workspace.registry), 1, project.workspace.params.serve)


def result(project, *words):
    return json.loads(project.fullcycle(*words, "--json").stdout)


def test_predictions_are_labelled_exported_and_erased(project):
    project.set("serve.also_log", ["customer"])
    rows = customers(300, seed=2).with_columns(customer=pl.int_range(300) % 100)
    rows[7, "plan"] = "gold"
    rows.write_csv(project.root / "new.csv")
    scored = result(project, "predict", "new.csv", "-o", "out.csv", "--keep", "churned")
    assert (scored["rows"], scored["warned"]) == (300, 1) and "Row 8," in scored["warnings"][0]

    assert result(project, "feedback", "out.csv")["accepted"] == 300
    assert result(project, "log", "erase", "--where", "customer=42")["erased"] == 3
    assert result(project, "feedback", "out.csv")["unknown"] == 3
    result(project, "log", "export", "-o", "log.parquet")
    logged, kept = pl.read_parquet(project.root / "log.parquet"), rows["customer"] != 42
    out = pl.read_csv(project.root / "out.csv").rename({"churned": "label"}).filter(kept)
    assert logged[out.columns].equals(out)
    assert logged["gender"].equals(rows["gender"].filter(kept))


def test_erasing_reaches_the_snapshot_that_retraining_learns_from(project):
    workspace = project.workspace
    rows = customers(60, seed=3).with_columns(customer=pl.int_range(60))
    project.set("serve.also_log", ["customer"])
    rows.write_csv(project.root / "new.csv")
    project.fullcycle("predict", "new.csv", "-o", "out.csv", "--keep", "churned")
    project.fullcycle("feedback", "out.csv")
    take_snapshot(workspace, datetime.now(UTC))
    project.dvc("add", "labelled_traffic")

    assert result(project, "log", "erase", "--where", "customer=42")["erased_from_snapshot"] == 1
    project.dvc("checkout", "--force", "labelled_traffic")
    learnt = pl.read_parquet(project.run_stages("collect").workspace.snapshot)[1500:]
    assert learnt["spend"].equals(rows.filter(pl.col("customer") != 42)["spend"])

    shutil.rmtree(workspace.traffic)  # as in a colleague's clone
    assert result(project, "log", "erase", "--older-than", "0")["erased_from_snapshot"] == 0


@pytest.mark.parametrize("logged", [True, False])
@pytest.mark.parametrize("name", ["out.csv", "out.parquet", "out.jsonl"])
def test_parts_are_written_in_order(project, model, name, logged):
    rows, log, out = customers(250), PredictionLog.of(project.workspace), project.root / name
    Batch(model).run(rows.iter_slices(100), out, log if logged else None)
    read = {".csv": pl.read_csv, ".parquet": pl.read_parquet, ".jsonl": pl.read_ndjson}[out.suffix]
    assert read(out)["prediction_id"].n_unique() == 250
    assert read(out)["prediction"].equals(model.bundle.predict(rows)["prediction"])
    assert log.revision().predictions == 250 * logged


@pytest.mark.parametrize("logged", [True, False])
def test_a_bad_row_is_named_and_nothing_is_written_or_logged(project, model, tmp_path, logged):
    rows, log = customers(250).cast(pl.String), PredictionLog.of(project.workspace)
    rows[233, "spend"] = "a lot"
    (out := tmp_path / "results" / "out.csv").parent.mkdir()
    out.write_text("earlier")
    with pytest.raises(FullcycleError, match="Row 234, column 'spend'"):
        Batch(model).run(rows.iter_slices(100), out, log if logged else None)
    assert list(out.parent.iterdir()) == [out] and out.read_text() == "earlier"
    assert log.revision().predictions == 0


def test_progress_shows_within_one_large_part(model, tmp_path):
    step, seen = model.bundle.input.batch_rows, []
    Batch(model, progress=seen.append).run(iter([customers(step + 5)]), tmp_path / "out.csv", None)
    assert seen == [step, step + 5]


def test_copied_text_does_not_become_a_formula(model, tmp_path):
    rows = customers(3).with_columns(note=pl.Series(["=1+1", "-1.5", "-A1"]))
    Batch(model, keep=["note"]).run(iter([rows]), tmp_path / "out.csv", None)
    assert pl.read_csv(tmp_path / "out.csv")["note"].to_list() == ["'=1+1", "-1.5", "'-A1"]


def test_a_misspelt_column_to_leave_out_is_not_logged_instead(project):
    project.set("serve.never_log", ["gendre"])
    refused = project.fullcycle("predict", "data.csv", "-o", "out.csv", ok=False)
    assert "Did you mean 'gender'" in refused.stderr


def test_kept_columns_may_have_any_type_and_another_in_each_file(tmp_path):
    frames = [pl.DataFrame({"id": [1], "note": [None]}), pl.DataFrame({"id": ["b"], "note": [2.5]})]
    writer_for(out := tmp_path / "out.parquet")(frames)
    assert pl.read_parquet(out).rows() == [("1", None), ("b", 2.5)]
    assert list(tmp_path.iterdir()) == [out]

    odd = pl.DataFrame({"wait": [timedelta(1)], "note": pl.Series(["=A1"], dtype=pl.Categorical)})
    writer_for(out := tmp_path / "out.csv")([odd])
    assert out.read_text() == "wait,note\nP1D,'=A1\n"


def test_the_data_is_never_overwritten(project):
    for command in (["predict", "data.csv"], ["log", "export"]):
        assert "another file" in project.fullcycle(*command, "-o", "data.csv", ok=False).stderr


def test_nor_is_it_under_another_spelling(project, monkeypatch):
    monkeypatch.setenv("BUCKET", "ours")
    for source, out, cause in (
        ("new.csv", f"file://{project.root}/data.csv", "another file"),
        ("s3://$BUCKET/in/", "s3://ours/in/a.csv", "another file"),
        ("new.csv", "memory://scored/", "^memory://scored/ must be a file"),
    ):
        with pytest.raises(FullcycleError, match=cause):
            score_source(project.workspace, source, out)

"""Work on a cluster gives what it gives on one machine."""

import os
from concurrent.futures import ThreadPoolExecutor

import fsspec
import numpy as np
import polars as pl
import pytest
from dask import config
from polars.testing import assert_frame_equal

import fullcycle
from fullcycle import cluster
from fullcycle.data.address import resolve_callable
from fullcycle.errors import FullcycleError
from fullcycle.monitoring.check import check
from fullcycle.monitoring.history import History
from fullcycle.monitoring.log import PredictionLog
from fullcycle.monitoring.log.writing import append
from fullcycle.serving.job import score_source
from fullcycle.storage import digest
from tests.failures.test_damage import closed_port
from tests.projects import customers
from tests.training.fitting import fit, set_up
from tests.training.test_networks import made


def test_training_and_diagnosis_match_one_machine_although_a_worker_is_killed(
    project, deployed, dask
):
    project.set("cluster", dask.address)
    with ThreadPoolExecutor(1) as thread:
        killed = thread.submit(dask.kill_a_busy_worker)
        project.run_stages("train")
        killed.result()
    assert digest(project.workspace.candidate) == digest(deployed.workspace.candidate)
    assert (fits := dask.pieces_done()) > project.report("train")["folds"]
    assert project.run_stages("analyze").report("analyze") == deployed.report("analyze")
    assert dask.pieces_done() > fits


def test_partitions_on_s3_are_scored_to_s3_in_steps(project, dask, bucket, tmp_path):
    rows = customers(150_000, 1).drop("churned").sort("plan", maintain_order=True)
    rows.write_parquet(tmp_path / "parts", partition_by="plan")
    for file in (tmp_path / "parts").rglob("*.parquet"):  # as Spark writes them
        pl.read_parquet(file, hive_partitioning=False).drop("plan").write_parquet(file)
    fsspec.filesystem("s3").put(str(tmp_path / "parts"), f"{bucket}/in", recursive=True)
    project.set("cluster", dask.address)
    before = dask.pieces_done()
    score_source(project.workspace, f"{bucket}/in", f"{bucket}/out/all.parquet", log=False)
    assert dask.pieces_done() - before == 6
    with fsspec.open(f"{bucket}/out/all.parquet") as out:
        answers = pl.read_parquet(out.read()).drop("prediction_id")
    assert_frame_equal(answers, fullcycle.load(project.root).predict(rows), check_exact=True)

    for out, cause in ((f"{bucket}/in/a.csv", "is part of"), (f"{bucket}x/a.csv", "be written")):
        with pytest.raises(FullcycleError, match=cause):
            score_source(project.workspace, f"{bucket}/in", out)
    assert not PredictionLog.of(project.workspace).revision().predictions


def test_drift_is_counted_alike(project, dask, tmp_path):
    older = pl.col("age") + 9
    tables = customers(20_000), customers(20_000, 1).with_columns(older)
    before = dask.pieces_done()
    with cluster.using(dask.address):
        found = fullcycle.check_drift(*tables)
    assert found == fullcycle.check_drift(*tables) and found.drifted == ["age"]
    assert dask.pieces_done() > before

    for rows in tables[1].head(3000).iter_slices(1000):
        scored = fullcycle.load(project.root).score_with_warnings(rows)
        append(PredictionLog.of(project.workspace), 1, scored.rows, scored.scores)
    alone, before, windows = project.copy(tmp_path / "alone"), dask.pieces_done(), []
    project.set("cluster", dask.address)
    for each in (project, alone):
        assert "age" in [alert.column for alert in check(each.workspace).alerts]
        with History.of(each.workspace) as history:
            windows.append(history.query("SELECT summary, tally FROM windows"))
    assert windows[0] == windows[1] and dask.pieces_done() - before == 3


def test_embeddings_and_networks_are_made_on_workers(dask, tmp_path):
    rows = made("image", "binary", 200).rename({"file": "image"})
    with cluster.using(dask.address):
        first = fit(rows, {"models": ["cnn"], "cnn": {"epochs": 2}})
    first.bundle.save(tmp_path / "registry" / "v1" / "bundle")
    later = {"models": ["pretrained"], "pretrained": {"model": "v1"}}
    others = made("image", "binary", 150, seed=1).rename({"file": "image"})
    encoder, before = set_up(others, later, home=tmp_path).problem.input, dask.pieces_done()
    with cluster.using(dask.address):
        embedded = encoder.encode(others)["embedding"]
    assert dask.pieces_done() - before == 5
    np.testing.assert_array_equal(embedded, encoder.encode(others)["embedding"])


def test_only_a_few_items_are_taken_ahead_and_an_error_comes_back(dask):
    def invert(number):
        if not number:
            raise FullcycleError("Not zero.")
        return 1 / number

    numbers = iter(range(-20, 20))
    with cluster.using(dask.address):
        results = cluster.spread(invert, numbers)
        assert next(results) == (-20, -0.05) and next(numbers) == -16
        with pytest.raises(FullcycleError, match="Not zero"):
            list(results)


def test_a_local_cluster_runs_the_users_own_code_in_other_processes(tmp_path):
    (tmp_path / "own.py").write_text("import os\ndef process(_):\n    return os.getpid()\n")
    process = resolve_callable("own.py:process", tmp_path)
    with cluster.using(1):
        assert os.getpid() not in dict(cluster.spread(process, "ab")).values()
        with pytest.raises(FullcycleError, match=r"worker lacks a module.*'absent'"):
            list(cluster.spread(__import__, ["absent", "os"]))


def test_a_scheduler_that_is_down_is_named_and_can_be_done_without(monkeypatch):
    with closed_port() as port, config.set({"distributed.comm.timeouts.connect": "200ms"}):
        address = f"tcp://127.0.0.1:{port}"
        with cluster.using(address), pytest.raises(FullcycleError, match=r"reached.*CLUSTER=0"):
            cluster.together([int, int])
        monkeypatch.setenv("FULLCYCLE_CLUSTER", "0")
        with cluster.using(address):
            assert cluster.together([int, int]) == [0, 0]

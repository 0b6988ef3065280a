"""One contract for every input with every task. Sound is the signal input, read from files."""

import base64
import itertools

import numpy as np
import polars as pl
import pytest
from fastapi.testclient import TestClient

import fullcycle
from fullcycle.data.sources import read
from fullcycle.release.registry import Registry
from fullcycle.serving.app import create_app
from fullcycle.serving.job import score_source
from tests.examples import INPUTS, TASKS, write_rows
from tests.projects import Project


@pytest.fixture(scope="module", params=itertools.product(INPUTS, TASKS), ids="-".join)
def pair(request, tmp_path_factory):
    kind, task = request.param
    folder = tmp_path_factory.mktemp(f"{kind}-{task}")
    source = write_rows(folder / "labelled", kind, task)
    options = ["--target", "y", "--effort", "fast", "--set", "train.cnn.epochs=12"]
    if kind in ("image", "audio"):  # their curves take many slow fits
        options += ["--set", "analyze.curves=false"]
    project = Project.init(folder / "project", source, *options).run_stages()
    return project, write_rows(folder / "new", kind, task, rows=12, seed=1), request.param


def test_the_pair_keeps_the_contract(pair):
    project, source, names = pair
    trained, evaluated = project.report("train"), project.report("evaluate")
    assert (trained["input"], trained["task"]) == names
    loss = "rmse" if "rmse" in evaluated["test"] else "log_loss"
    assert evaluated["test"][loss] < 0.85 * evaluated["baseline"][loss]
    assert project.report("deploy")["decision"] == "promoted"

    bundle, rows = fullcycle.load(project.root), read(str(source))
    scores = bundle.scores(rows)
    alone = np.vstack([bundle.scores(row) for row in rows.iter_slices(1)])
    np.testing.assert_allclose(alone, scores, rtol=1e-5, atol=1e-5)
    with pytest.raises(fullcycle.FullcycleError, match="lack the column"):
        bundle.predict(rows.select("y"))

    expected = bundle.predict(rows)["prediction"].to_list()
    score_source(project.workspace, str(source), str(project.root / "out.parquet"))
    assert pl.read_parquet(project.root / "out.parquet")["prediction"].to_list() == pytest.approx(
        expected
    )
    features = rows.select(column.name for column in bundle.schema.features).to_dicts()
    app = create_app(project.workspace, Registry(project.workspace.registry))
    with TestClient(app, base_url="http://localhost") as client:
        answer = client.post("/predict", json=[as_json(row) for row in features]).json()
        spoilt = client.post("/predict", json={name: ["a list"] for name in features[0]})
    assert [each["prediction"] for each in answer["predictions"]] == pytest.approx(expected)
    assert spoilt.status_code == 422


def as_json(row):
    return {k: base64.b64encode(v).decode() if isinstance(v, bytes) else v for k, v in row.items()}

import io
import json
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from prometheus_client.parser import text_string_to_metric_families

import fullcycle
from fullcycle.monitoring.log import ANSWER, ID, LABEL, LATENCY, PredictionLog
from fullcycle.monitoring.log.reading import read_labelled, read_new
from tests.projects import customers
from tests.serving.servers import ROW, chance, predict

CSV = {"content-type": "text/csv"}


def test_a_row_gets_the_same_answer_by_every_road(client, served, tmp_path):
    rows = customers(150, seed=3).drop("churned")
    rows[0, "age"], rows[1, "plan"], rows[2, "plan"] = None, None, "PLUS"
    rows.write_csv(tmp_path / "in.csv")
    served.fullcycle("predict", tmp_path / "in.csv", "-o", tmp_path / "out.parquet")
    in_python = fullcycle.load(served.root).predict(rows)
    batch = pl.read_parquet(tmp_path / "out.parquet")
    assert batch.drop("prediction_id").equals(in_python)
    for answers in (
        predict(client, rows.to_dicts()),
        [predict(client, row)[0] for row in rows.head(10).to_dicts()],
        predict(client, content=rows[:, ::-1].write_csv(), headers=CSV),
        predict(client, files={"file": rows.write_csv(separator=";", decimal_comma=True).encode()}),
    ):
        expected = in_python.head(len(answers))
        assert [each["prediction"] for each in answers] == expected["prediction"].to_list()
        assert list(map(chance, answers)) == pytest.approx(expected["probability_yes"], abs=1e-6)


def test_spelling_and_order_do_not_matter(client):
    alike = [ROW | {"age": age} for age in (30, 30.0, "30", " 30.0")]
    alike += [dict(reversed(ROW.items())), {"AGE ": 30, "Spend": 12.5, "plan": "Basic", "x": [1]}]
    answers = predict(client, alike)
    assert len(set(map(chance, answers))) == 1
    assert not any(each["warnings"] for each in answers)


def test_an_odd_value_gets_an_answer_and_a_warning(client):
    unseen, far = predict(client, [ROW | {"plan": "gold"}, ROW | {"age": 10**400 // 10**100}])
    assert "plan" in unseen["warnings"][0] and "age" in far["warnings"][0]


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ([ROW, {"age": 1, "plan": "pro"}], 422, "Row 2 lacks the column 'spend'"),
        ([ROW, ROW, ROW | {"age": "old"}], 422, "Row 3, column 'age'"),
        (ROW | {"plan": ["pro"]}, 422, "Row 1, column 'plan'"),
        ([ROW, 3], 422, "Row 2 is not an object"),
        ([ROW] * 201, 413, "serve.max_rows"),
        (ROW | {"plan": "x" * 300_000}, 413, "serve.max_megabytes"),
        (b"{", 400, "not valid JSON"),
        (b"[" * 50_000, 400, "recursion limit"),
    ],
    ids=range(8),
)
def test_a_bad_request_is_told_what_is_wrong(client, body, status, words):
    answer = client.post("/predict", content=body if isinstance(body, bytes) else json.dumps(body))
    assert answer.status_code == status and words in answer.json()["detail"]


@pytest.mark.parametrize("kind", ["multipart/form-data; boundary=a", "text/csv"])
@pytest.mark.parametrize("body", [b"\xff\xfe\x00", b"--a\r\nnonsense", b'age,"spend\n1'])
def test_a_broken_upload_is_the_callers_fault(client, kind, body):
    answer = client.post("/predict", content=body, headers={"content-type": kind})
    assert answer.status_code < 500


def test_a_body_of_no_stated_length_is_limited_too(client):
    assert client.post("/predict", content=iter([b" " * 100_000] * 3)).status_code == 413


def test_a_bad_request_never_fails_its_neighbours(client):
    bodies = [ROW | {"age": "old" if age % 3 == 0 else age} for age in range(20, 80)]
    alone = [client.post("/predict", json=body).json() for body in bodies]
    with ThreadPoolExecutor(20) as threads:
        together = threads.map(lambda body: client.post("/predict", json=body).json(), bodies)
    for body, one, other in zip(bodies, alone, together, strict=True):
        if body["age"] == "old":
            assert other == one and other["detail"].startswith("Row 1,")
        else:
            assert chance(other["predictions"][0]) == pytest.approx(chance(one["predictions"][0]))


ANYTHING = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(10**400), 10**400)
    | st.floats()
    | st.text(max_size=6),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)


@given(st.sampled_from([*ROW, "gender", "order"]), ANYTHING)
def test_no_value_causes_a_server_error(client, name, value):
    tensor = {"name": name, "shape": [1], "datatype": "FP64", "data": value}
    for path, body in [
        ("/predict", ROW | {name: value}),
        ("/feedback", [{"prediction_id": value, "order": value, "label": "yes"}]),
        ("/feedback", [{"prediction_id": "p1-1", "label": value}]),
        ("/invocations", {"inputs": value}),
        ("/invocations", {"dataframe_split": {"columns": value, "data": value}}),
        ("/v2/models/churn/infer", {"inputs": [tensor]}),
    ]:
        assert client.post(path, content=json.dumps(body)).status_code < 500


def test_an_answer_is_logged_with_optional_columns_and_takes_labels(client, served):
    log = PredictionLog.of(served.workspace)
    start = log.revision()
    first, second = predict(client, [ROW | {"gender": "f", "order": "0071"}, ROW])
    logged = read_new(log, 1, start.predictions).rows
    assert logged.select(ID, "gender", "order", ANSWER).rows() == [
        (first["prediction_id"], "f", "0071", first["prediction"]),
        (second["prediction_id"], None, None, second["prediction"]),
    ]
    assert logged[LATENCY].min() > 0

    labels = [{"order": "0071", "label": "Yes"}, {"order": "71", "label": "no"}]
    labels += [{"prediction_id": second["prediction_id"], "label": False}]
    for _ in range(2):
        taken = client.post("/feedback", json=labels).json()
        assert (taken["accepted"], taken["unknown"], taken["unknown_ids"]) == (2, 1, ["71"])
    assert read_labelled(log, 1, start.labels).rows[LABEL].to_list() == ["yes", "no"]

    slip = [{"order": "0071", "label": "yess"}]
    assert "Did you mean 'yes'" in client.post("/feedback", json=slip).json()["detail"]
    assert client.post("/feedback?new_classes=true", json=slip).json()["accepted"] == 1


def test_the_docs_have_real_columns_and_examples_that_work(client):
    document = client.get("/openapi.json").json()
    row = document["components"]["schemas"]["Row"]
    assert row["required"] == list(ROW) and "gender" in row["properties"]
    posts = {path: each["post"] for path, each in document["paths"].items() if "post" in each}
    assert len(posts) == 4
    for path, post in posts.items():
        example = post["requestBody"]["content"]["application/json"]["example"]
        assert client.post(path.format(name="churn"), json=example).status_code == 200
    assert "//" not in client.get("/docs").text


def test_health_metrics_and_the_dashboard_answer(client):
    def answered():
        families = text_string_to_metric_families(client.get("/metrics").text)
        samples = (sample for family in families for sample in family.samples)
        return sum(each.value for each in samples if each.name == "fullcycle_predictions_total")

    before = answered()
    predict(client, [ROW] * 3)
    assert answered() == before + 3
    assert client.get("/health").json()["model_version"] == 1
    assert client.get("/ready").status_code == 200
    assert "churn" in client.get("/").text


def test_a_table_in_another_form_is_told_what_to_do(client):
    customers(2).write_parquet(packed := io.BytesIO())
    assert "fullcycle predict" in client.post("/predict", files={"file": packed.getvalue()}).text
    assert "text/csv" in client.post("/predict", content=customers(2).write_csv()).text


def test_health_answers_a_head_request(client):
    assert client.head("/health").status_code == 200

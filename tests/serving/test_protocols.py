"""benchmarks/clients.py asks the same of KServe's, Triton's and MLflow's own clients."""

import json
import struct

import pytest

from tests.serving.servers import ROW, chance, predict

ROWS = [ROW, {"age": 70, "spend": 5, "plan": "pro"}]
COLUMNS = {name: [row[name] for row in ROWS] for name in ROW}
LISTS = [list(row.values()) for row in ROWS]
INFER = "/v2/models/churn/infer"


def tensor(name, data, shape=(2,)):
    datatype = "BYTES" if name == "plan" else "FP64"
    return {"name": name, "shape": shape, "datatype": datatype, "data": data}


@pytest.fixture(scope="module")
def expected(client):
    return pytest.approx([chance(each) for each in predict(client, ROWS)])


@pytest.mark.parametrize(
    "body",
    [
        {"dataframe_records": ROWS},
        {"dataframe_split": {"columns": list(ROW), "index": [0, 1], "data": LISTS}},
        {"instances": ROWS},
        {"instances": LISTS},
        {"inputs": COLUMNS, "params": {}},
    ],
)
def test_mlflows_forms(client, expected, body):
    answer = client.post("/invocations", json=body).json()
    assert answer["predictions"] == ["yes", "no"] and answer["probabilities"]["yes"] == expected


def test_mlflows_errors_and_ping(client):
    answer = client.post("/invocations", json=ROWS)
    assert (answer.status_code, answer.json()["error_code"]) == (400, "BAD_REQUEST")
    assert client.get("/ping").status_code == 200


@pytest.mark.parametrize(
    "inputs",
    [
        [tensor(name, values) for name, values in COLUMNS.items()],
        [tensor(name, [[each] for each in values], (2, 1)) for name, values in COLUMNS.items()],
        [tensor("rows", LISTS, (2, 3))],
    ],
)
def test_open_inference_tensors_match_the_metadata(client, expected, inputs):
    answer = client.post(INFER, json={"id": "42", "inputs": inputs}).json()
    outputs = {each["name"]: each for each in answer["outputs"]}
    assert (answer["id"], answer["model_name"], answer["model_version"]) == ("42", "churn", "1")
    assert outputs["probability_yes"]["data"] == expected
    described = client.get("/v2/models/churn/versions/1").json()
    assert [each["name"] for each in described["inputs"]] == list(ROW)
    assert {each["name"]: each["datatype"] for each in described["outputs"]} == {
        name: each["datatype"] for name, each in outputs.items()
    }


def test_open_inference_in_binary_with_chosen_outputs(client, expected):
    data = {name: struct.pack("<2d", *COLUMNS[name]) for name in ("age", "spend")}
    data["plan"] = b"".join(struct.pack("<I", len(p)) + p.encode() for p in COLUMNS["plan"])
    inputs = [tensor(n, None) | {"parameters": {"binary_data_size": len(data[n])}} for n in data]
    head = json.dumps({"inputs": inputs, "outputs": [{"name": "probability_yes"}]}).encode()
    headers = {"inference-header-content-length": str(len(head))}
    answer = client.post(INFER, content=head + b"".join(data.values()), headers=headers)
    assert [each["data"] for each in answer.json()["outputs"]] == [expected]


def test_open_inference_health_and_errors(client):
    for path in ("", "/health/live", "/health/ready", "/models/churn/ready"):
        assert client.get(f"/v2{path}").status_code == 200
    for path in ("other", "churn/versions/9"):
        assert client.get(f"/v2/models/{path}").status_code == 404
    answer = client.post(INFER, json={"inputs": [tensor("age", [1, 2, 3])]})
    assert answer.status_code == 400 and "shape" in answer.json()["error"]

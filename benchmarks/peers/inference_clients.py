# /// script
# requires-python = "==3.14.*"
# dependencies = ["kserve", "mlflow-skinny", "pandas", "scipy", "tritonclient[http]"]
# ///
"""Asks a server through KServe's, Triton's and MLflow's own clients. Arguments: port, name, CSV."""

import asyncio
import json
import sys

import numpy as np
import pandas as pd
import tritonclient.http as triton
from kserve import InferenceRESTClient, InferInput, InferRequest, RESTConfig
from mlflow.pyfunc.scoring_server.client import ScoringServerClient

port, name, table = sys.argv[1:]
url, rows = f"http://127.0.0.1:{port}", pd.read_csv(table)
columns = {
    column: ("FP64", values.to_numpy(np.float64))
    if pd.api.types.is_numeric_dtype(values)
    else ("BYTES", values.fillna("").to_numpy(object))
    for column, values in rows.items()
}


def tensors(kind, binary):
    for column, (datatype, values) in columns.items():
        tensor = kind(column, [len(values)], datatype)
        tensor.set_data_from_numpy(values, binary_data=binary)
        yield tensor


def texts(array):
    return [each.decode() if isinstance(each, bytes) else each for each in array.tolist()]


async def ask_kserve(binary):
    client = InferenceRESTClient(RESTConfig(protocol="v2"))
    assert await client.is_server_live(url) and await client.is_server_ready(url)
    assert await client.is_model_ready(url, name)
    request = InferRequest(name, list(tensors(InferInput, binary)))
    answer = await client.infer(url, request, model_name=name)
    return texts(answer.get_output_by_name("prediction").as_numpy())


def ask_triton(binary):
    client = triton.InferenceServerClient(f"127.0.0.1:{port}")
    assert client.is_server_live() and client.is_server_ready() and client.is_model_ready(name)
    assert client.get_server_metadata()["name"] and client.get_model_metadata(name)["inputs"]
    return texts(
        client.infer(name, list(tensors(triton.InferInput, binary))).as_numpy("prediction")
    )


def ask_mlflow():
    client = ScoringServerClient("127.0.0.1", port)
    client.ping()
    return client.invoke(rows).get_predictions("ndarray").tolist()


answers = {"MLflow": ask_mlflow()}
for form, binary in {"JSON": False, "binary": True}.items():
    answers[f"KServe, {form}"] = asyncio.run(ask_kserve(binary))
    answers[f"Triton, {form}"] = ask_triton(binary)
print(json.dumps(answers))

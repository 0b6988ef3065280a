"""The OpenAPI document, with the live model's own columns and an example."""

from typing import Any

import polars as pl
from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi

from fullcycle.release.example import example_row
from fullcycle.schema.columns import Column
from fullcycle.schema.parse import DTYPES
from fullcycle.serving.model import Model
from fullcycle.serving.service import Service

Json = dict[str, Any]

_TEXT, _NUMBER, _COUNT = {"type": "string"}, {"type": "number"}, {"type": "integer"}
_VALUE = {"type": ["string", "number", "boolean"]}
_CELLS: dict[Any, Json] = {
    pl.Float64: {"type": ["number", "string", "null"]},
    pl.String: {"type": ["string", "number", "boolean", "null"]},
    pl.Datetime: {"type": ["string", "null"], "description": "A date, best written in ISO 8601."},
    pl.Binary: {"type": "string", "contentEncoding": "base64", "description": "The file."},
}
_ROW = {"$ref": "#/components/schemas/Row"}
_REFUSALS = {
    "4XX": {"description": "The request is at fault. The message says where, and how to mend it."},
    "503": {"description": "No model is live, the log cannot be written, or the server is busy."},
}


def describe(app: FastAPI, service: Service, needs_token: bool) -> Json:
    lineup = service.models.lineup
    version = f"v{lineup.live.version}" if lineup else "none"
    document = get_openapi(title=service.name, version=version, routes=app.routes)
    components = document.setdefault("components", {})
    for operations in document["paths"].values():
        for operation in operations.values():
            operation["responses"].pop("422", None)
            operation["responses"] |= _REFUSALS
            for parameter in operation.get("parameters", []):
                if parameter["in"] == "path" and parameter["name"] == "name":
                    parameter["schema"]["enum"] = [service.name]
    if needs_token:
        components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        document["security"] = [{"token": []}]
    if lineup:
        components["schemas"] = {"Row": _row(lineup.live)}
        _add_bodies(document["paths"], service, lineup.live)
    return document


def _row(model: Model) -> Json:
    cells = {column.name: _cell(column) for column in model.features}
    for column in model.optional:
        cells[column.name] = _cell(column) | {"description": "Optional. It is only logged."}
    return _object(cells, required=[column.name for column in model.features])


def _cell(column: Column) -> Json:
    return _CELLS[type(DTYPES[column.kind])]


def _add_bodies(paths: Json, service: Service, model: Model) -> None:
    row = example_row(service.models.registry.folder(model.version), model.schema)
    answer = model.bundle.answers(model.bundle.baseline_scores(1))["prediction"][0]
    upload = _object({"file": _list({"type": "string", "format": "binary"})})
    rows = _json({"oneOf": [_ROW, _list(_ROW)]}, row) | {
        "text/csv": {"schema": _TEXT},
        "multipart/form-data": {"schema": upload},
    }
    prediction = {
        "prediction_id": _TEXT,
        "prediction": _VALUE,
        "probabilities": {"type": "object", "additionalProperties": _NUMBER},
        "warnings": _list(_TEXT),
    }
    answers = _object({"model_version": _COUNT, "predictions": _list(_object(prediction))})
    _fill(paths["/predict"], rows, answers)

    key = {service.settings.key: _VALUE} if service.settings.key else {}
    label = {"prediction_id": _TEXT, **key, "label": {}}
    labels = _list(_object(label, required=["label"] if key else None))
    example = [{"prediction_id": "p0123456789ab-1", "label": answer}]
    counts = dict.fromkeys(["accepted", "unknown", "unlabelled"], _COUNT)
    _fill(paths["/feedback"], _json(labels, example), _object(counts | {"unknown_ids": _list({})}))

    records = _json(_object({"dataframe_records": _list(_ROW)}, []), {"dataframe_records": [row]})
    _fill(paths["/invocations"], records, _object({"predictions": _list(_VALUE)}))

    tensor = _object({"name": _TEXT, "shape": _list(_COUNT), "datatype": _TEXT, "data": _list({})})
    inputs = [
        {"name": n, "shape": [1], "datatype": "BYTES" if type(v) is str else "FP64", "data": [v]}
        for n, v in row.items()
    ]
    tensors = _json(_object({"inputs": _list(tensor)}), {"inputs": inputs})
    _fill(paths["/v2/models/{name}/infer"], tensors, _object({"outputs": _list(tensor)}))


def _fill(path: Json, content: Json, answer: Json) -> None:
    path["post"]["requestBody"] = {"required": True, "content": content}
    path["post"]["responses"]["200"]["content"] = {"application/json": {"schema": answer}}


def _json(schema: Json, example: Any) -> Json:
    return {"application/json": {"schema": schema, "example": example}}


def _object(properties: Json, required: list[str] | None = None) -> Json:
    names = list(properties) if required is None else required
    return {"type": "object", "properties": properties, "required": names}


def _list(items: Json) -> Json:
    return {"type": "array", "items": items}

"""The REST API of the Open Inference Protocol, also known as KServe V2."""

from typing import Any

import polars as pl
from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, ValidationError

from fullcycle.errors import FullcycleError, require_known
from fullcycle.schema.parse import DTYPES
from fullcycle.serving.bodies import from_columns, read_json
from fullcycle.serving.model import Model
from fullcycle.serving.refusal import RefusalError, json_response
from fullcycle.serving.routes.native import is_ready
from fullcycle.serving.routes.tensors import Tensor, output
from fullcycle.serving.scorer import Answer
from fullcycle.serving.service import Service, service_of

_MODEL = "/models/{name}"
_VERSION = _MODEL + "/versions/{version}"

router = APIRouter(prefix="/v2", tags=["Open Inference Protocol"])


class Wanted(BaseModel, defer_build=True):
    name: str


class Inference(BaseModel, defer_build=True):
    id: str | None = None
    inputs: list[Tensor]
    outputs: list[Wanted] | None = None


@router.get("")
async def server_metadata() -> Response:
    return json_response({"name": "fullcycle", "version": "2", "extensions": []})


@router.get("/health/live")
async def server_live() -> Response:
    return json_response({"live": True})


@router.get("/health/ready")
async def server_ready(request: Request) -> Response:
    ready = await is_ready(service_of(request))
    return json_response({"ready": ready}, 200 if ready else 400)


@router.get(_MODEL + "/ready")
@router.get(_VERSION + "/ready", include_in_schema=False)
async def model_ready(request: Request, name: str) -> Response:
    _named_model(request)
    ready = await is_ready(service_of(request))
    return json_response({"name": name, "ready": ready}, 200 if ready else 400)


@router.get(_MODEL)
@router.get(_VERSION, include_in_schema=False)
async def model_metadata(request: Request, name: str) -> Response:
    model = _named_model(request)
    types = {c.name: "FP64" if DTYPES[c.kind] == pl.Float64 else "BYTES" for c in model.features}
    outputs = _outputs(model, Answer(model.version, [], [], {}, []))
    return json_response(
        {
            "name": name,
            "versions": [str(model.version)],
            "platform": "onnx_onnxv1",
            "inputs": [{"name": n, "datatype": t, "shape": [-1]} for n, t in types.items()],
            "outputs": [
                {"name": n, "datatype": each["datatype"], "shape": [-1]}
                for n, each in outputs.items()
            ],
        }
    )


@router.post(_MODEL + "/infer")
@router.post(_VERSION + "/infer", include_in_schema=False)
async def infer(request: Request, name: str) -> Response:
    """Takes an input for each column, or one input whose columns are in the model's order."""
    service, model = service_of(request), _named_model(request)
    inference, binary = _read(request)
    wanted = [each.name for each in inference.outputs or []]
    if wanted:
        known = list(_outputs(model, Answer(model.version, [], [], {}, [])))
        for each in wanted:
            require_known(each, known, "output", "outputs")
    rows = from_columns(_columns(inference.inputs, binary, service), service)
    answer = await service.answer(request, rows, pinned="version" in request.path_params)
    outputs = _outputs(model, answer)
    body = {
        "model_name": name,
        "model_version": str(answer.version),
        "outputs": [outputs[each] for each in dict.fromkeys(wanted or outputs) if each in outputs],
    }
    return json_response(body if inference.id is None else body | {"id": inference.id})


def _named_model(request: Request) -> Model:
    service, asked = service_of(request), request.path_params
    if asked["name"] != service.name:
        raise RefusalError(404, f"This server has one model, named {service.name!r}.")
    if asked.get("version", live := str(service.model.version)) != live:
        raise RefusalError(404, f"Version {live} is live, and no other can be asked for.")
    return service.model


def _read(request: Request) -> tuple[Inference, bytes]:
    body = request["body"]
    try:
        length = int(request.headers.get("inference-header-content-length", len(body)))
        return Inference.model_validate(read_json(body[:length])), body[length:]
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "The body"
        raise FullcycleError(f"{where}: {first['msg']}.") from None
    except ValueError:
        raise FullcycleError("Inference-Header-Content-Length is not a number.") from None


def _columns(tensors: list[Tensor], binary: bytes, service: Service) -> dict[str, list[Any]]:
    columns, names, end = {}, [column.name for column in service.model.features], 0
    for tensor in tensors:
        service.limit_rows(tensor.shape[0] if tensor.shape else 1)
        values = tensor.values(binary[end : (end := end + tensor.binary_size)])
        width = tensor.shape[1] if len(tensor.shape) == 2 else 1
        if len(tensors) == 1 and width == len(names):
            return {name: values[place::width] for place, name in enumerate(names)}
        if width != 1:
            raise FullcycleError(
                f"Input {tensor.name!r} has {width} columns. Give an input for each column, "
                f"or a single one with all {len(names)}."
            )
        columns[tensor.name] = values
    return columns


def _outputs(model: Model, answer: Answer) -> dict[str, dict[str, Any]]:
    task, baseline = model.bundle.task, model.bundle.baseline_scores(1)
    chances = answer.probabilities or {name: [] for name in task.probabilities(baseline)}
    typical = answer.predictions or task.decode(task.decide(baseline)).to_list()
    outputs = [
        output("prediction", answer.predictions, like=typical[0]),
        output("prediction_id", answer.ids, like=""),
        *(output(f"probability_{name}", each, like=0.0) for name, each in chances.items()),
        output("warnings", ["; ".join(each) for each in answer.warnings], like=""),
    ]
    return {each["name"]: each for each in outputs}

"""The forms that MLflow's scoring server takes, so that its clients work unchanged."""

from typing import Any

from fastapi import APIRouter, Request, Response

from fullcycle.errors import FullcycleError, listing
from fullcycle.serving.bodies import as_rows, from_columns, from_lists, is_csv, read_json, read_rows
from fullcycle.serving.refusal import json_response
from fullcycle.serving.routes.native import is_ready
from fullcycle.serving.rows import Row
from fullcycle.serving.service import Service, service_of

FORMS = ("dataframe_split", "dataframe_records", "instances", "inputs")

router = APIRouter(tags=["MLflow"])


@router.get("/ping", response_class=Response)
async def ping(request: Request) -> Response:
    return Response("\n", 200 if await is_ready(service_of(request)) else 503)


@router.post("/invocations")
async def invocations(request: Request) -> Response:
    """Takes `dataframe_split`, `dataframe_records`, `instances`, `inputs`, or CSV."""
    service = service_of(request)
    if is_csv(request):
        rows = await read_rows(request, service)
    else:
        rows = _rows(read_json(request["body"]), service)
    answer = await service.answer(request, rows)
    return json_response(
        {
            "predictions": answer.predictions,
            "prediction_ids": answer.ids,
            "probabilities": answer.probabilities,
            "warnings": answer.warnings,
            "model_version": answer.version,
        }
    )


def _rows(body: Any, service: Service) -> list[Row]:
    forms = [form for form in FORMS if form in body] if isinstance(body, dict) else []
    if len(forms) != 1:
        raise FullcycleError(f"The body must be an object with exactly one of {listing(FORMS)}.")
    given, names = body[forms[0]], [column.name for column in service.model.features]
    if isinstance(given, list):
        service.limit_rows(len(given))
    if forms == ["dataframe_split"]:
        if not isinstance(given, dict) or not isinstance(given.get("columns", names), list):
            raise FullcycleError("dataframe_split must be an object with `columns` and `data`.")
        return from_lists(list(map(str, given.get("columns", names))), given.get("data"))
    if isinstance(given, dict):
        listed = {name: each if isinstance(each, list) else [each] for name, each in given.items()}
        return from_columns(listed, service)
    if not isinstance(given, list) or not given or isinstance(given[0], dict):
        return as_rows(given)
    # Without names, the values are in the order of the model's columns.
    return from_lists(names, [each if isinstance(each, list) else [each] for each in given])

"""Fullcycle's own API."""

import asyncio
from typing import Any

import polars as pl
from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from fullcycle.errors import FullcycleError
from fullcycle.serving.bodies import as_rows, read_json, read_rows
from fullcycle.serving.feedback import ID, LABEL, Feedback, take_feedback
from fullcycle.serving.metrics import LABELS, exposition
from fullcycle.serving.refusal import json_response
from fullcycle.serving.rows import Row, as_texts
from fullcycle.serving.service import Service, service_of
from fullcycle.tasks import Multilabel

router = APIRouter()


@router.post("/predict")
async def predict(request: Request) -> Response:
    """Predict for one row or a list of them. Each answer is in the log before it is sent."""
    service = service_of(request)
    answer = await service.answer(request, await read_rows(request, service))
    predictions = [
        {
            "prediction_id": each,
            "prediction": answer.predictions[row],
            "probabilities": {name: shares[row] for name, shares in answer.probabilities.items()},
            "warnings": answer.warnings[row],
        }
        for row, each in enumerate(answer.ids)
    ]
    return json_response({"model_version": answer.version, "predictions": predictions})


@router.post("/feedback")
async def feedback(request: Request, new_classes: bool = False) -> Response:
    """Give the true labels of earlier predictions. Sending one again is harmless."""
    service, rows = service_of(request), as_rows(read_json(request["body"]))
    service.limit_rows(len(rows))
    if not rows:
        return json_response(Feedback())
    terms = service.log, service.model.schema, service.settings, new_classes
    taken = await asyncio.to_thread(take_feedback, _labelled(rows, service), *terms)
    LABELS.labels("accepted").inc(taken.accepted)
    LABELS.labels("unknown").inc(taken.unknown)
    return json_response(taken)


@router.get("/health")
async def health(request: Request) -> Response:
    """Whether the process answers, and which version is live."""
    return json_response(_condition(service_of(request)))


@router.get("/ready")
async def ready(request: Request) -> Response:
    """Whether a prediction can be given: a model is loaded and the log takes writes."""
    service = service_of(request)
    return json_response(_condition(service), 200 if await is_ready(service) else 503)


@router.get("/metrics", response_class=Response)
def metrics() -> Response:
    """Counts and latencies for Prometheus."""
    return Response(exposition(), media_type=CONTENT_TYPE_PLAIN_0_0_4)


async def is_ready(service: Service) -> bool:
    try:
        service.models.ready()
        await asyncio.to_thread(service.log.check_writes)
    except FullcycleError:
        return False
    return True


def _condition(service: Service) -> dict[str, Any]:
    """Anyone may ask, so it says that there is a problem and leaves the details to the output."""
    lineup = service.models.lineup
    return {
        "status": "degraded" if service.models.problem else "ok",
        "model_version": lineup.live.version if lineup else None,
        "trial_version": lineup.tried.version if lineup and lineup.tried else None,
    }


def _labelled(rows: list[Row], service: Service) -> pl.DataFrame:
    task, key = service.model.schema.task, service.settings.key
    names, labels = [ID, key] if key else [ID], []
    for number, row in enumerate(rows, 1):
        if all(row.get(name) is None for name in names):
            raise FullcycleError(f"Row {number} lacks the column {' or '.join(map(repr, names))}.")
        if LABEL not in row and task.targets[0] not in row:
            raise FullcycleError(f"Row {number} lacks the column {LABEL!r}.")
        label = row.get(LABEL, row.get(task.targets[0]))
        if isinstance(label, list) and isinstance(task, Multilabel):
            label = task.SEPARATOR.join(map(str, label))
        labels.append(label)
    columns = [as_texts(name, [row.get(name) for row in rows]) for name in dict.fromkeys(names)]
    return pl.DataFrame([*columns, as_texts(LABEL, labels)])

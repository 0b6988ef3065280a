"""Fullcycle's own API."""

import asyncio

import polars as pl
from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from fullcycle.errors import FullcycleError
from fullcycle.serving.bodies import as_rows, read_json
from fullcycle.serving.feedback import ID, LABEL, Feedback, take_feedback
from fullcycle.serving.metrics import LABELS, exposition
from fullcycle.serving.refusal import json_response
from fullcycle.serving.routes.direct import condition, health, predict
from fullcycle.serving.rows import Row, as_texts
from fullcycle.serving.service import Service, service_of
from fullcycle.tasks import Multilabel

router = APIRouter(tags=["Fullcycle"])
router.post("/predict")(predict)
router.get("/health")(health)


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


@router.get("/ready")
async def ready(request: Request) -> Response:
    """Whether a prediction can be given: a model is loaded and the log takes writes."""
    service = service_of(request)
    return json_response(condition(service), 200 if await is_ready(service) else 503)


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
    columns = {name: [row.get(name) for row in rows] for name in names} | {LABEL: labels}
    return pl.DataFrame(pl.Series(n, as_texts(n, each), pl.String) for n, each in columns.items())

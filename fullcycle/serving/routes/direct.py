"""The routes that are answered without FastAPI, which only documents them."""

from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from fullcycle.serving.bodies import read_rows
from fullcycle.serving.refusal import json_response
from fullcycle.serving.service import Service, service_of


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


async def health(request: Request) -> Response:
    """Whether the process answers, and which version is live."""
    return json_response(condition(service_of(request)))


def condition(service: Service) -> dict[str, Any]:
    """Anyone may ask, so it says that there is a problem and leaves the details to the output."""
    lineup = service.models.lineup
    return {
        "status": "degraded" if service.models.problem else "ok",
        "model_version": lineup.live.version if lineup else None,
        "trial_version": lineup.tried.version if lineup and lineup.tried else None,
    }


DIRECT = {("POST", "/predict"): predict, ("GET", "/health"): health, ("HEAD", "/health"): health}

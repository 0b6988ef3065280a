"""The HTTP API."""

from typing import Any

import polars as pl
from fastapi import Body, FastAPI, HTTPException

from fullcycle.bundle import Bundle
from fullcycle.errors import FullcycleError
from fullcycle.monitoring.log import PredictionLog
from fullcycle.monitoring.log.writing import append
from fullcycle.release.registry import Registry
from fullcycle.workspace import Workspace


def create_app(workspace: Workspace) -> FastAPI:
    registry, log = Registry(workspace.registry), PredictionLog.of(workspace)
    version = registry.live()
    bundle = Bundle.load(registry.bundle(version))
    app = FastAPI(title="Fullcycle", docs_url=None, redoc_url=None)

    @app.get("/health")
    def health() -> dict[str, Any]:
        return {"status": "ok", "model_version": version}

    @app.post("/predict")
    def predict(body: dict[str, Any] | list[dict[str, Any]] = Body()) -> dict[str, Any]:  # noqa: B008
        try:
            scored = bundle.score_with_warnings(
                pl.DataFrame(body if isinstance(body, list) else [body])
            )
        except FullcycleError as error:
            raise HTTPException(422, str(error)) from None
        ids = append(log, version, scored.rows, scored.scores).to_list()
        answers, chances = (
            bundle.answers(scored.scores)["prediction"],
            bundle.task.probabilities(scored.scores),
        )
        predictions = [
            {
                "prediction_id": ids[row],
                "prediction": answers[row],
                "probabilities": {name: float(each[row]) for name, each in chances.items()},
                "warnings": warnings,
            }
            for row, warnings in enumerate(scored.warnings)
        ]
        return {"model_version": version, "predictions": predictions}

    return app

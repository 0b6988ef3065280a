"""Puts the HTTP API together."""

import asyncio
import gc
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from fastapi import APIRouter, FastAPI
from fastapi_offline import FastAPIOffline

from fullcycle.errors import FullcycleError
from fullcycle.monitoring.log.erasing import erase_expired
from fullcycle.release.registry import Registry
from fullcycle.serving.access import Access
from fullcycle.serving.guard import Guard
from fullcycle.serving.openapi import describe
from fullcycle.serving.routes import kserve, mlflow, native
from fullcycle.serving.service import Service
from fullcycle.workspace import Workspace

_RETENTION_SECONDS = 3600


def create_app(
    workspace: Workspace, registry: Registry, access: Access, pages: APIRouter | None = None
) -> FastAPI:
    service = Service(workspace, registry)
    app = FastAPIOffline(
        title=service.name,
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
        lifespan=_running,
    )
    app.state.service = service
    app.openapi = partial(describe, app, service, bool(access.token))  # type: ignore[method-assign]
    app.add_middleware(Guard, access=access, settings=service.settings)
    for router in (native.router, kserve.router, mlflow.router):
        app.include_router(router)
    # The dashboard. The guard stands before its pages and actions as it does before the API.
    if pages:
        app.include_router(pages, include_in_schema=False)
    return app


@asynccontextmanager
async def _running(app: FastAPI) -> AsyncIterator[None]:
    service: Service = app.state.service
    gc.freeze()  # a full collection would walk every imported module, in the middle of a request
    retention = asyncio.create_task(_retain(service))
    with service.models.following():
        yield
    retention.cancel()


async def _retain(service: Service) -> None:
    while service.settings.keep_days:
        try:
            await asyncio.to_thread(erase_expired, service.log, service.settings.keep_days)
        except FullcycleError as error:
            logging.getLogger("uvicorn.error").error(error)
        await asyncio.sleep(_RETENTION_SECONDS)

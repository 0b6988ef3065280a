"""The FastAPI application: every protocol's routes, their documentation, and the dashboard."""

from functools import partial
from pkgutil import resolve_name

from fastapi import FastAPI, Request, Response
from fastapi_offline import FastAPIOffline

from fullcycle.errors import FullcycleError
from fullcycle.serving.openapi import describe
from fullcycle.serving.refusal import refusal_response
from fullcycle.serving.routes import kserve, mlflow, native
from fullcycle.serving.service import Service


def build_api(service: Service, needs_token: bool, pages: str | None) -> FastAPI:
    api = FastAPIOffline(
        title=service.name, redoc_url=None, swagger_ui_parameters={"validatorUrl": None}
    )
    api.openapi = partial(describe, api, service, needs_token)  # type: ignore[method-assign]
    api.exception_handler(FullcycleError)(_refuse)
    for router in (native.router, kserve.router, mlflow.router):
        api.include_router(router)
    # The dashboard joins here. The guard stands before its pages and actions too.
    if pages:
        api.include_router(resolve_name(pages), include_in_schema=False)
    return api


async def _refuse(request: Request, error: FullcycleError) -> Response:
    return refusal_response(request["path"], error)

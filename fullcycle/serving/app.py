"""The server's application: the guard, then the direct routes or the rest of the API."""

import asyncio
import gc
import logging
from pkgutil import resolve_name

from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from fullcycle.errors import FullcycleError
from fullcycle.monitoring.log.erasing import erase_expired
from fullcycle.release.registry import Registry
from fullcycle.serving.access import Access
from fullcycle.serving.guard import Guard
from fullcycle.serving.routes.direct import DIRECT
from fullcycle.serving.service import Service
from fullcycle.workspace import Workspace

_RETENTION_SECONDS = 3600
_HEAD_START_SECONDS = 0.5


def project_app() -> ASGIApp:
    workspace = Workspace.find()
    return create_app(workspace, Registry(workspace.registry), "fullcycle.serving.pages:router")


def create_app(workspace: Workspace, registry: Registry, pages: str | None = None) -> ASGIApp:
    """`pages` is the import path of the dashboard's router."""
    service, access = Service(workspace, registry), Access.from_environment()
    return Guard(Dispatcher(service, bool(access.token), pages), access, service.settings)


class Dispatcher:
    """FastAPI and the dashboard are imported in a thread, just after the start.

    So the first prediction waits for neither, and later ones skip FastAPI's routing.
    """

    def __init__(self, service: Service, needs_token: bool, pages: str | None) -> None:
        self.service, self._needs_token, self._pages = service, needs_token, pages
        self._api: ASGIApp | None = None
        self._building = asyncio.Lock()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope["service"] = self.service
        if scope["type"] == "lifespan":
            await self._run(receive, send)
        elif route := DIRECT.get((scope["method"], scope["path"])):
            scope["direct"] = scope["path"]
            response = await route(Request(scope, receive))
            await response(scope, receive, send)
        else:
            api = await self._built_api()
            await api(scope, receive, send)

    async def _built_api(self, delay: float = 0) -> ASGIApp:
        await asyncio.sleep(delay)
        async with self._building:
            self._api = self._api or await asyncio.to_thread(self._build_api)
        return self._api

    def _build_api(self) -> ASGIApp:
        build_api = resolve_name("fullcycle.serving.api:build_api")
        api = build_api(self.service, self._needs_token, self._pages)
        gc.freeze()
        return api

    async def _run(self, receive: Receive, send: Send) -> None:
        await receive()
        gc.freeze()  # a full collection would walk every imported module in mid-request
        gc.enable()
        retention = asyncio.create_task(self._retain())
        building = asyncio.create_task(self._built_api(_HEAD_START_SECONDS))
        with self.service.models.following():
            await send({"type": "lifespan.startup.complete"})
            await receive()
        retention.cancel()
        building.cancel()
        await send({"type": "lifespan.shutdown.complete"})

    async def _retain(self) -> None:
        while days := self.service.settings.keep_days:
            try:
                await asyncio.to_thread(erase_expired, self.service.log, days)
            except FullcycleError as error:
                logging.getLogger("uvicorn.error").error(error)
            await asyncio.sleep(_RETENTION_SECONDS)

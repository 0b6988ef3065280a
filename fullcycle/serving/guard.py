"""What every request passes through first: access, limits on size and load, and metrics."""

import asyncio
from time import perf_counter

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fullcycle.errors import FullcycleError
from fullcycle.params.serve import Serve
from fullcycle.serving.access import Access, Headers
from fullcycle.serving.metrics import count_request
from fullcycle.serving.refusal import RefusalError, refusal_response

_BODIES_AT_ONCE = 8
"""How many bodies of the largest size a worker holds."""
_UPLOAD_SECONDS = 120
_HEADERS = [
    (b"x-content-type-options", b"nosniff"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"content-security-policy", b"frame-ancestors 'none'"),
]
_BUSY = "The server is overloaded. Try again shortly, or give it more --workers."


class Guard:
    """It reads each body whole, and leaves it in the scope as `body`, with the time `arrived`."""

    def __init__(self, app: ASGIApp, access: Access, settings: Serve) -> None:
        self.app, self._access = app, access
        self._most_bytes = int(settings.max_megabytes * 2**20)
        self._most_waiting = settings.max_waiting
        self._waiting = self._bytes_held = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        scope["arrived"], status = perf_counter(), 500
        parts: list[bytes] = []

        async def send_guarded(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, message["headers"] = message["status"], [*message["headers"], *_HEADERS]
            await send(message)

        self._waiting += 1
        try:
            headers = dict(scope["headers"])
            self._access.check(scope["method"], scope["path"], headers)
            if self._waiting > self._most_waiting and scope["method"] != "GET":
                raise RefusalError(503, _BUSY)
            await self._read(receive, headers, parts)
            scope["body"] = b"".join(parts)
            await self.app(scope, _replaying(scope["body"], receive), send_guarded)
        except FullcycleError as error:
            await refusal_response(scope["path"], error)(scope, receive, send_guarded)
        finally:
            self._waiting -= 1
            self._bytes_held -= sum(map(len, parts))
            route = scope.get("direct") or getattr(scope.get("route"), "path", "other")
            count_request(route, status, perf_counter() - scope["arrived"])
        return None

    async def _read(self, receive: Receive, headers: Headers, parts: list[bytes]) -> None:
        declared, size, more = int(headers.get(b"content-length", 0)), 0, True
        try:
            async with asyncio.timeout(_UPLOAD_SECONDS):
                while more and max(declared, size) <= self._most_bytes:
                    if (message := await receive())["type"] == "http.disconnect":
                        raise RefusalError(400, "The request was cut short.")
                    parts.append(part := message.get("body", b""))
                    size, more = size + len(part), message.get("more_body", False)
                    self._bytes_held += len(part)
                    if part and self._bytes_held > _BODIES_AT_ONCE * self._most_bytes:
                        raise RefusalError(503, _BUSY)
        except TimeoutError:
            raise RefusalError(408, f"The body took over {_UPLOAD_SECONDS} s to come.") from None
        if max(declared, size) > self._most_bytes:
            raise RefusalError(
                413,
                f"The body is over {self._most_bytes / 2**20:g} MB. Send it in parts, use "
                "`fullcycle predict`, or raise serve.max_megabytes.",
            )


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay

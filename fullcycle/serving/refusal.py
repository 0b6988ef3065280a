"""A request that gets no answer, and how each protocol says so."""

from typing import Any

from pydantic_core import to_json
from starlette.responses import Response

from fullcycle.errors import FullcycleError
from fullcycle.monitoring.log.database import LogError


class RefusalError(FullcycleError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def json_response(content: Any, status: int = 200, headers: Any = None) -> Response:
    return Response(to_json(content, inf_nan_mode="null"), status, headers, "application/json")


def refusal_response(path: str, error: FullcycleError) -> Response:
    """An error that is neither a refusal nor the log's is about the content of the request."""
    status = 503 if isinstance(error, LogError) else 422
    if isinstance(error, RefusalError):
        status = error.status
    body = {"detail": str(error)}
    if path.startswith("/v2"):
        status, body = 400 if status == 422 else status, {"error": str(error)}
    elif path == "/invocations":
        code = "BAD_REQUEST" if status < 500 else "TEMPORARILY_UNAVAILABLE"
        status, body = 400 if status == 422 else status, {"error_code": code, "message": str(error)}
    headers = {401: {"WWW-Authenticate": 'Basic realm="Fullcycle"'}, 503: {"Retry-After": "1"}}
    return json_response(body, status, headers.get(status))

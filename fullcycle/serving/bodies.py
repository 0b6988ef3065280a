"""Reads the rows in a request's body: JSON, CSV, an upload, or one bare file."""

import asyncio
from pkgutil import resolve_name
from typing import Any

from pydantic_core import from_json
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException
from starlette.requests import Request

from fullcycle.errors import FullcycleError
from fullcycle.serving.refusal import RefusalError
from fullcycle.serving.rows import Row
from fullcycle.serving.service import Service

_MOST_CONTAINERS = 1_000_000
_CSV_TYPES = ("text/csv", "application/csv", "text/tab-separated-values")
_FILE_TYPES = ("image/", "audio/", "application/octet-stream")


async def read_rows(request: Request, service: Service) -> list[Row]:
    kind, body = request.headers.get("content-type", "").lower(), request["body"]
    if kind.startswith(_CSV_TYPES):
        return await _read_csv(body, service)
    if kind.startswith("multipart/form-data"):
        return await _read_form(request, service)
    if kind.startswith(_FILE_TYPES) and (files := service.model.files):
        return [dict(request.query_params) | {files[0]: body}]
    return as_rows(read_json(body, " For CSV, send `Content-Type: text/csv`."))


def is_csv(request: Request) -> bool:
    return request.headers.get("content-type", "").lower().startswith(_CSV_TYPES)


def read_json(body: bytes, advice: str = "") -> Any:
    """The parser refuses nesting past 200 levels."""
    if len(body) > _MOST_CONTAINERS and body.count(b"{") + body.count(b"[") > _MOST_CONTAINERS:
        raise RefusalError(413, f"The body has over {_MOST_CONTAINERS:,} objects and lists.")
    try:
        return from_json(body.removeprefix(b"\xef\xbb\xbf"))
    except ValueError as error:
        raise RefusalError(400, f"The body is not valid JSON: {error}.{advice}") from None


def as_rows(given: Any) -> list[Row]:
    rows = given if isinstance(given, list) else [given]
    for number, row in enumerate(rows, 1):
        if not isinstance(row, dict):
            raise FullcycleError(f"Row {number} is not an object of column names and values.")
    return rows


def from_columns(columns: dict[str, list[Any]], service: Service) -> list[Row]:
    if len(lengths := set(map(len, columns.values()))) > 1:
        raise FullcycleError(
            f"The columns differ in length, from {min(lengths)} to {max(lengths)}."
        )
    service.limit_rows(max(lengths, default=0))
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]


def from_lists(names: list[str], lists: Any) -> list[Row]:
    if not isinstance(lists, list):
        raise FullcycleError("Give the rows as a list.")
    for number, cells in enumerate(lists, 1):
        if not isinstance(cells, list) or len(cells) != len(names):
            raise FullcycleError(f"Row {number} is not a list of {len(names)} values.")
    return [dict(zip(names, cells, strict=True)) for cells in lists]


async def _read_csv(body: bytes, service: Service) -> list[Row]:
    # Its reader is imported on first use, because it would slow the server's start.
    return await asyncio.to_thread(
        lambda: resolve_name("fullcycle.serving.tables:read_table")(body, service)
    )


async def _read_form(request: Request, service: Service) -> list[Row]:
    """Each file is a row, which the other fields are added to. For a table, each file is a CSV."""
    limits = {"max_files": service.settings.max_rows, "max_part_size": len(request["body"])}
    try:
        async with request.form(**limits) as form:
            items = form.multi_items()
            uploads = [await value.read() for _, value in items if isinstance(value, UploadFile)]
    except (MultiPartException, HTTPException, ValueError) as error:
        raise RefusalError(400, f"The upload cannot be read: {error}") from None
    fields = {name: value for name, value in items if isinstance(value, str)}
    if not uploads:
        return [fields]
    if files := service.model.files:
        return [fields | {files[0]: content} for content in uploads]
    rows: list[Row] = []
    for content in uploads:
        rows += await _read_csv(content, service)
        service.limit_rows(len(rows))
    return rows

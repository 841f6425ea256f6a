"""Every error leaves as RFC 9457 problem details."""

import logging
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from structlog.contextvars import get_contextvars

from app import errors
from app.formats.errors import FormatError, TooLargeError
from app.formats.text import storable
from models.errors import ModelError

MEDIA_TYPE = "application/problem+json"
MAX_LISTED, MAX_DETAIL = 10, 4000
RETRY = {"Retry-After": "1"}
STATUSES: dict[type[Exception], int] = {
    errors.NotFoundError: 404,
    errors.ConflictError: 409,
    errors.StaleError: 412,
    TooLargeError: 413,
    errors.InvalidError: 422,
    FormatError: 422,
    ModelError: 422,
    errors.OverloadedError: 429,
    errors.DamagedError: 503,
}

log = logging.getLogger(__name__)


class Problem(BaseModel):
    type: str = "about:blank"
    title: str = Field(examples=["Not Found"])
    status: int = Field(examples=[404])
    detail: str = Field(
        description="The cause and the remedy.", examples=["There is no job 'job_1'. GET /v1/jobs lists them."]
    )


_CONTENT = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
PROBLEMS: dict[int | str, dict[str, Any]] = {
    "4XX": {"description": "The request was refused.", "content": _CONTENT},
    "5XX": {"description": "The database, the storage or the service failed.", "content": _CONTENT},
}


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    body = Problem(title=HTTPStatus(status).phrase, status=status, detail=storable(detail[:MAX_DETAIL]))
    return JSONResponse(body.model_dump(), status, headers, MEDIA_TYPE)


def handle_errors(app: FastAPI) -> None:
    for kind in (*STATUSES, RequestValidationError, HTTPException, OSError, Exception):
        app.add_exception_handler(kind, _respond)


def describe_problems(app: FastAPI) -> None:
    """Add to the OpenAPI document what the middleware and the handlers do, which no route declares."""
    generate = app.openapi

    def openapi() -> dict[str, Any]:
        document = generate()
        document["components"]["schemas"]["Problem"] = Problem.model_json_schema()
        document["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        document["security"] = [{"key": []}, {}]
        return document

    app.openapi = openapi  # type: ignore[method-assign]


async def _respond(request: Request, error: Exception) -> JSONResponse:
    if errors.is_disk_full(error):
        return problem(507, "The disk is full, so nothing was stored. Free some space, then try again.")
    if status := next((STATUSES[kind] for kind in type(error).__mro__ if kind in STATUSES), None):
        return problem(status, str(error), RETRY if status == 429 else None)
    if isinstance(error, RequestValidationError):
        return problem(422, describe_faults(error.errors()))
    if isinstance(error, HTTPException):
        unrouted = f"There is no route {request.method} {request.url.path}. See /openapi.json."
        return problem(error.status_code, unrouted if error.status_code in (404, 405) else error.detail, error.headers)
    if isinstance(error, OSError):
        log.error("The database or the storage failed", exc_info=error)
        return problem(503, "The database or the storage is not available. Try again shortly.", RETRY)
    detail = "The service met an unexpected error. Its log has the details, under this X-Request-ID."
    return problem(500, detail, {"X-Request-ID": get_contextvars()["request_id"]})  # It passes no middleware.


def describe_faults(faults: Sequence[Mapping[str, Any]]) -> str:
    return " ".join(map(_describe, faults[:MAX_LISTED]))


def _describe(error: Mapping[str, Any]) -> str:
    """Without the offending input, which may be a user's text or a NaN that JSON cannot hold."""
    if error["type"] == "json_invalid":
        return f"The body is not valid JSON: {error['ctx']['error']} at character {error['loc'][-1]}."
    if error["type"].startswith("union_tag"):
        kinds = error["ctx"].get("expected_tags", "those in /openapi.json")
        return f"{error['ctx']['discriminator']} must be one of {kinds}."
    if error["loc"] == ("body",) and error["type"] != "value_error":
        return "The body must be a JSON object, sent with Content-Type: application/json."
    place = ".".join(str(part)[:100] for part in error["loc"][1:])
    message = error["msg"].removeprefix("Value error, ").rstrip(".")
    return f"{place}: {message}." if place else f"{message}."

"""Every error leaves as an RFC 9457 problem document."""

import logging
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from softsense import errors
from softsense.db import OUTAGES, lacks_room
from softsense.errors import SoftsenseError

MEDIA_TYPE = "application/problem+json"
STATUS = {
    errors.Unauthorised: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.TooLarge: 413,
    errors.Invalid: 422,
    errors.TooMany: 429,
    errors.Unavailable: 503,
}
MAX_FAULTS = 5

log = logging.getLogger(__name__)


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str


DOCUMENTED: dict[int | str, dict[str, Any]] = {
    status: {"description": description, "content": {MEDIA_TYPE: {"schema": Problem.model_json_schema()}}}
    for status, description in {
        "4XX": "Refused; `detail` names the cause and the fix.",
        "503": "The database does not answer, or the server lacks disk space or memory.",
    }.items()
}


def describe(faults: Sequence[Mapping[str, Any]]) -> str:
    """pydantic's findings in a line. The refused values stay out of it: they may be huge, or NaN."""
    lines = []
    for fault in faults[:MAX_FAULTS]:
        place = ".".join(str(step)[:80] for step in fault["loc"] if step != "body") or "The request"
        unknown = fault["type"] == "extra_forbidden"
        message = "unknown; /docs lists the names" if unknown else fault["msg"].removeprefix("Value error, ")
        lines.append(f"{place}: {message[:400]}.")
    return " ".join(lines)


def explain(error: Exception) -> tuple[int, str]:
    """The status and the detail for any failure."""
    match error:
        case SoftsenseError():
            return STATUS[type(error)], str(error)
        case RequestValidationError():
            return 422, describe(error.errors())
        case HTTPException(status_code=404):
            return 404, "There is no such route; /docs lists them."
        case HTTPException():
            return error.status_code, error.detail
        case ClientDisconnect():
            return 400, "The connection closed before the whole request arrived."
        case MemoryError():
            log.error("A request ran out of memory", exc_info=error)
            return 503, "The server ran out of memory on this request. Send less at a time."
        case _ if lacks_room(error):
            log.error("A disk is full: %s", error)
            place = "the database's disk" if isinstance(error, OUTAGES) else "the disk for temporary files"
            return 503, f"On the server, {place} is full or refuses writes. Make room there, and try again."
        case _ if isinstance(error, OUTAGES):
            log.warning("The database failed: %s", error)
            return 503, "The database does not answer or cannot write. Try again, or see the server's log."
    log.error("A request failed", exc_info=error)
    return 500, "The server failed on this request; its log has the details."


def refusal(path: str, status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    """The inference protocol has its own form of error."""
    if path == "/v2" or path.startswith("/v2/"):
        return JSONResponse({"error": detail}, 400 if status == 422 else status, headers)
    body = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail)
    return Response(body.model_dump_json(), status, headers, MEDIA_TYPE)


def install(app: FastAPI) -> None:
    async def handle(request: Request, error: Exception) -> Response:
        return refusal(request.scope["path"], *explain(error), getattr(error, "headers", None))

    for kind in (
        SoftsenseError,
        RequestValidationError,
        HTTPException,
        ClientDisconnect,
        *OUTAGES,
        OSError,
        MemoryError,
        Exception,
    ):
        app.add_exception_handler(kind, handle)

"""Every error leaves as an RFC 9457 problem document."""

import logging
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from sqlalchemy.exc import OperationalError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from softsense.errors import Conflict, Invalid, NotFound, SoftsenseError, TooLarge, Unavailable

MEDIA_TYPE = "application/problem+json"
STATUS = {Invalid: 422, TooLarge: 413, NotFound: 404, Conflict: 409, Unavailable: 503}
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
        "503": "The database does not answer.",
    }.items()
}


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    body = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail)
    return Response(body.model_dump_json(), status, headers, MEDIA_TYPE)


def describe(faults: Sequence[Mapping[str, Any]]) -> str:
    """pydantic's findings in a line. The refused values stay out of it: they may be huge, or NaN."""
    lines = []
    for fault in faults[:MAX_FAULTS]:
        place = ".".join(str(step)[:80] for step in fault["loc"] if step != "body") or "The request"
        unknown = fault["type"] == "extra_forbidden"
        message = "unknown; /docs lists the names" if unknown else fault["msg"].removeprefix("Value error, ")
        lines.append(f"{place}: {message[:400]}.")
    return " ".join(lines)


def install(app: FastAPI) -> None:
    @app.exception_handler(SoftsenseError)
    async def refused(_: Request, error: SoftsenseError) -> Response:
        return problem(STATUS[type(error)], str(error))

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> Response:
        return problem(422, describe(error.errors()))

    @app.exception_handler(HTTPException)
    async def unrouted(_: Request, error: HTTPException) -> Response:
        detail = "There is no such route; /docs lists them." if error.status_code == 404 else error.detail
        return problem(error.status_code, detail, error.headers)

    @app.exception_handler(ClientDisconnect)
    async def abandoned(_: Request, __: ClientDisconnect) -> Response:
        return problem(400, "The connection closed before the whole request arrived.")

    @app.exception_handler(OperationalError)
    async def database_down(_: Request, error: OperationalError) -> Response:
        log.warning("The database failed: %s", error)
        return problem(
            503, "The database does not answer or cannot write. Try again, or see the server's log."
        )

    @app.exception_handler(Exception)
    async def broken(_: Request, __: Exception) -> Response:
        return problem(500, "The server failed on this request; its log has the details.")

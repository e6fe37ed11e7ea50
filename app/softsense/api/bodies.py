"""Reading request bodies within their limits, and writing strict JSON."""

import codecs
from collections.abc import AsyncGenerator, Callable, Coroutine
from typing import Any

import orjson
from fastapi import Request, Response
from fastapi.routing import APIRoute
from pydantic_core import from_json
from starlette.types import Message, Receive, Scope

from softsense.api.context import context_of
from softsense.errors import Invalid, TooLarge

JSON_SETTING = "SOFTSENSE_MAX_JSON_BYTES"


class LimitedRequest(Request):
    """Refuses a body past its limit: by its declared length if it has one, otherwise as it arrives."""

    def __init__(self, request: Request, limit: int, setting: str) -> None:
        super().__init__(request.scope, request.receive)
        self._limit, self._setting = limit, setting

    async def stream(self) -> AsyncGenerator[bytes, None]:
        _check(int(self.headers.get("content-length", 0)), self._limit, self._setting)
        size = 0
        async for piece in super().stream():
            _check(size := size + len(piece), self._limit, self._setting)
            yield piece

    async def json(self) -> Any:
        if not hasattr(self, "_json"):
            self._json = parse_json(await self.body())
        return self._json


def _check(size: int, limit: int, setting: str) -> None:
    if size > limit:
        raise TooLarge(
            f"The request is over the limit of {limit:,} bytes ({limit / 1e6:g} MB). "
            f"Send less at a time, or raise {setting}."
        )


async def json_request(request: Request) -> LimitedRequest:
    return LimitedRequest(request, (await context_of(request)).settings.max_json_bytes, JSON_SETTING)


async def json_bytes(scope: Scope, receive: Receive, limit: int) -> bytes:
    """A body that arrives in one piece is taken without the cost of a Request."""
    first = await receive()
    if "body" in first and not first.get("more_body") and len(first["body"]) <= limit:
        return bytes(first["body"])
    unread = [first]

    async def from_the_start() -> Message:
        return unread.pop() if unread else await receive()

    return await LimitedRequest(Request(scope, from_the_start), limit, JSON_SETTING).body()


def parse_json(body: bytes) -> Any:
    """NaN and Infinity are read as numbers, since common clients send them for a failed instrument."""
    try:
        return from_json(body.removeprefix(codecs.BOM_UTF8))
    except ValueError as error:
        if "recursion limit" in str(error):
            raise Invalid("The JSON is nested past the limit of 200 levels. /docs shows its shape.") from None
        raise Invalid(f"The body is not valid JSON: {error}.") from None


class JsonRoute(APIRoute):
    """A route whose body, if it declares one, is read by the rules above before FastAPI sees it."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_checked(request: Request) -> Response:
            request = await json_request(request)
            await request.json()
            if "json" not in request.headers.get("content-type", ""):
                raise Invalid("Send the body with the header Content-Type: application/json.")
            return await handle(request)

        return handle_checked if self.body_field else handle


def json_response(content: Any) -> Response:
    """For large or frequent answers, which skip FastAPI's validation. NaN leaves as null."""
    return Response(orjson.dumps(content, option=orjson.OPT_UTC_Z), media_type="application/json")

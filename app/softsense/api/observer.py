"""What surrounds every request: an id, headers that bind browsers, a count, and for some a line in the log."""

import itertools
import logging
import secrets
from collections.abc import Awaitable
from functools import cache
from time import perf_counter

from prometheus_client import Histogram
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from softsense import logs

SECONDS = Histogram(
    "softsense_request_seconds",
    "The time to answer a request.",
    ["operation", "status"],
    buckets=(0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60),
)
# Pages bring a policy of their own. Nothing else that a browser can open may run, load or be framed.
BINDING = [
    (b"content-security-policy", b"default-src 'none'; frame-ancestors 'none'"),
    (b"x-content-type-options", b"nosniff"),
]
# These come many times a second, and change nothing that is not in a sensor's history.
ROUTINE = ("/predict", "/readings", "/infer", "/explain")

log = logging.getLogger(__name__)


class Observer:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._ids = map(f"{secrets.token_hex(4)}-{{:x}}".format, itertools.count())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        began, request_id, status = perf_counter(), next(self._ids), 500
        logs.request_id.set(request_id)

        def stamping(message: Message) -> Awaitable[None]:
            nonlocal status
            if "status" in message:
                status, headers = message["status"], message.get("headers", [])
                binding = BINDING if scope["method"] == "GET" and BINDING[0][0] not in dict(headers) else []
                message["headers"] = [*headers, *binding, (b"x-request-id", request_id.encode())]
            return send(message)

        try:
            await self._app(scope, receive, stamping)
        finally:
            seconds = perf_counter() - began
            _series(getattr(scope.get("endpoint"), "__name__", "other"), status).observe(seconds)
            if status >= 400 or not (scope["path"].endswith(ROUTINE) or scope["method"] in ("GET", "HEAD")):
                facts = {
                    "method": scope["method"],
                    "path": scope["path"][:300],
                    "status": status,
                    "seconds": round(seconds, 4),
                }
                log.info(
                    "request",
                    extra=facts | {"key": scope.get("user"), "client": (scope["client"] or [None])[0]},
                )


@cache
def _series(operation: str, status: int) -> Histogram:
    return SECONDS.labels(operation, str(status))

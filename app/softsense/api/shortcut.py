"""A way past the framework for the routes that plant systems call all day.

FastAPI's routing and dependencies cost more than a prediction does. These routes are declared to it like any other,
which documents them, but a request for one is handed straight to its function, with the same limits and errors.
"""

from collections.abc import Callable, Iterable
from typing import Annotated, Any, NamedTuple, TypeVar

from fastapi import APIRouter, Depends, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from starlette.routing import compile_path
from starlette.types import ASGIApp, Receive, Scope, Send

from softsense.api.bodies import json_bytes
from softsense.api.context import Context, Service
from softsense.api.problems import explain, refusal

T = TypeVar("T")

# A smaller request is answered on the event loop, which costs less than handing it to a thread.
INLINE_BYTES = 100_000


class Call(NamedTuple):
    service: Context
    body: bytes
    scope: Scope

    async def work(self, function: Callable[..., T], *arguments: Any) -> T:
        if len(self.body) < INLINE_BYTES:
            return function(*arguments)
        return await run_in_threadpool(function, *arguments)


async def _call(service: Service, request: Request) -> Call:
    return Call(
        service,
        await json_bytes(request.scope, request.receive, service.settings.max_json_bytes),
        request.scope,
    )


Direct = Annotated[Call, Depends(_call)]
"""The first argument of a route that takes the shortcut. The others are those of its path."""


class Shortcut:
    def __init__(self, app: ASGIApp, context: Context, routers: Iterable[tuple[str, APIRouter]]) -> None:
        """Each router comes with the prefix under which the app has it."""
        self._app, self._context = app, context
        self._routes = [
            (compile_path(prefix + route.path)[0].match, route.endpoint)
            for prefix, router in routers
            for route in router.routes
            if isinstance(route, APIRoute) and route.endpoint.__annotations__.get("call") is Direct
        ]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") == "POST":
            for match, endpoint in self._routes:
                if found := match(scope["path"]):
                    scope["endpoint"] = endpoint
                    try:
                        body = await json_bytes(scope, receive, self._context.settings.max_json_bytes)
                        response = await endpoint(Call(self._context, body, scope), *found.groups())
                    except Exception as error:
                        response = refusal(scope["path"], *explain(error))
                    await response(scope, receive, send)
                    return
        await self._app(scope, receive, send)

"""A path is unquoted before it is routed, so a name with `%2F` in it would reach another route."""

from starlette.types import ASGIApp, Receive, Scope, Send

from softsense.api.problems import refusal


class NoQuotedSlashes:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        # A lab's sample id ends its path, and may hold slashes.
        if b"%2f" in scope.get("raw_path", b"").lower().partition(b"/labs/")[0]:
            app = refusal(scope["path"], 404, "No name or id has a slash (%2F) in it.")
        await app(scope, receive, send)

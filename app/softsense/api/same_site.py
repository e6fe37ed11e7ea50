"""Keeping other sites' pages from reaching the service through a user's browser."""

import re

from starlette.types import ASGIApp, Receive, Scope, Send

from softsense.api.problems import refusal

# Names that no other site can own. A name that it does own, it could point at this machine.
LOCAL_HOST = re.compile(rb"(localhost|[\d.]+|\[[\da-f:]+\])(:\d+)?")


class SameSite:
    def __init__(self, app: ASGIApp, hosts: str, loopback: bool) -> None:
        self._app = app
        self._hosts = set(hosts.lower().replace(",", " ").encode().split())
        self._any_host = not (loopback or self._hosts)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        why = self._refusal(dict(scope["headers"])) if scope["type"] == "http" else None
        await (refusal(scope["path"], 403, why) if why else self._app)(scope, receive, send)

    def _refusal(self, headers: dict[bytes, bytes]) -> str | None:
        host = headers.get(b"host", b"localhost").lower()
        if not (self._any_host or LOCAL_HOST.fullmatch(host) or host.partition(b":")[0] in self._hosts):
            return "The service does not go by this host name. Add the name to SOFTSENSE_ALLOWED_HOSTS."
        if (origin := headers.get(b"origin")) and origin.lower().partition(b"://")[2] != host:
            return "Requests from another site's pages are refused. Call the service from a program."
        return None

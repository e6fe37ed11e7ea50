"""Checking each request's site, key and role."""

import base64
import binascii
from contextlib import suppress

from cachetools import TTLCache
from starlette.types import ASGIApp, Receive, Scope, Send

from softsense.api.access import roles
from softsense.api.access.same_site import SameSite
from softsense.api.context import Context
from softsense.api.problems import explain, refusal
from softsense.errors import Forbidden, TooMany, Unauthorised
from softsense.services.keys import HOW_TO_CREATE, Keyring

LOOPBACK = ("127.", "::1", "::ffff:127.")
MAX_FAILURES, FAILURE_SECONDS = 20, 60
# A browser cannot send a bearer key for these, so it is asked for the key as a password. It would then send
# that by itself with any request, which is why no other route takes it.
DOCS = ("/docs", "/openapi.json", "/static-offline-docs/")


class Guard:
    def __init__(self, app: ASGIApp, context: Context, loopback: bool) -> None:
        self._app, self._keys, self._loopback = app, context.keys, loopback
        self._same_site = SameSite(context.settings.allowed_hosts, loopback)
        self._failures: TTLCache[str, int] = TTLCache(10_000, FAILURE_SECONDS)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] != "lifespan":
            path, headers = scope["path"], dict(scope["headers"])
            try:
                self._same_site.check(path, headers)
                if not roles.PUBLIC.fullmatch(request := f"{scope['method']} {path}"):
                    keyring = self._keys.peek("") or await self._keys.get("")
                    self._admit(scope, request, keyring, headers.get(b"authorization"))
            except Exception as error:
                status, detail = explain(error)
                scheme = (
                    'Basic realm="Softsense: the password is your key"' if path.startswith(DOCS) else "Bearer"
                )
                app = refusal(path, status, detail, {"WWW-Authenticate": scheme} if status == 401 else None)
        await app(scope, receive, send)

    def _admit(self, scope: Scope, request: str, keyring: Keyring, authorization: bytes | None) -> None:
        # uvicorn has put the address that a trusted proxy names in place of the proxy's own.
        address = scope["client"][0] if scope["client"] else ""
        if not keyring.closed:
            if self._loopback and address.startswith(LOOPBACK):
                return
            raise Unauthorised(
                f"Without keys the service answers only this machine. Create one: {HOW_TO_CREATE}"
            )
        if not authorization:
            raise Unauthorised("This needs a key, in the header `Authorization: Bearer KEY`.")
        key = keyring.holder(_secret(authorization, scope["path"]))
        if key is None:
            # Right keys from that address go on working, so one faulty client cannot lock a plant out.
            if (failures := self._failures.get(address, 0)) >= MAX_FAILURES:
                raise TooMany(
                    f"Over {MAX_FAILURES} wrong keys came from this address. Check the key, and wait a minute."
                )
            self._failures[address] = failures + 1
            raise Unauthorised("The key is unknown, or has been revoked.")
        scope["user"] = key.name
        if not roles.may(key, request):
            only = f", for {', '.join(key.sensors)} only" if key.sensors else ""
            raise Forbidden(f"The key {key.name} has the role `{key.role}`{only}, which does not allow this.")


def _secret(authorization: bytes, path: str) -> bytes:
    scheme, _, credentials = authorization.partition(b" ")
    if scheme.lower() == b"bearer":
        return credentials.strip()
    if scheme.lower() == b"basic" and path.startswith(DOCS):
        with suppress(binascii.Error):
            return base64.b64decode(credentials).partition(b":")[2]
    return b""

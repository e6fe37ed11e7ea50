"""uvicorn's HTTP protocol, with a limit on a request's head, and each answer leaving in one packet.

uvicorn writes an answer's head and body apart. Those two system calls cost as much as a prediction, and push its
code out of the processor's caches. Here writes wait until the event loop has run every request that is ready.
"""

import asyncio
from typing import Any, cast

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from softsense.api.problems import refusal

# More than this goes at once, so that a slow client still holds back a stream.
MAX_HELD_BYTES = 16_384
# uvicorn would keep a head of any length. The limit on a URL is its parser's.
MAX_HEAD_BYTES = 1_000_000
UNREADABLE = (
    "The request is not valid HTTP with one Host, or has a URL over 65,535 bytes or headers over 1 MB."
)


class Protocol(HttpToolsProtocol):
    _head_bytes = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(cast(asyncio.Transport, _Corked(transport)))

    def data_received(self, data: bytes | memoryview) -> None:
        super().data_received(data)
        in_head = self.scope and "path" not in self.scope
        self._head_bytes = self._head_bytes + len(data) if in_head else 0
        if self._head_bytes > MAX_HEAD_BYTES:
            self.send_400_response(UNREADABLE)

    def send_400_response(self, msg: str) -> None:
        answer = refusal("", 400, UNREADABLE, {"connection": "close"})
        head = b"".join(b"%s: %s\r\n" % header for header in answer.raw_headers)
        self.transport.write(b"HTTP/1.1 400 Bad Request\r\n%s\r\n%s" % (head, answer.body))
        self.transport.close()


class _Corked:
    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport, self._held = transport, b""
        self._soon, self.is_closing = asyncio.get_running_loop().call_soon, transport.is_closing

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def write(self, data: bytes) -> None:
        if not self._held:
            self._soon(self._flush)
        self._held += data
        if len(self._held) > MAX_HELD_BYTES:
            self._flush()

    def close(self) -> None:
        self._flush()
        self._transport.close()

    def _flush(self) -> None:
        held, self._held = self._held, b""
        if held and not self.is_closing():
            self._transport.write(held)

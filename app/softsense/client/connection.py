"""HTTP to one server: its address and key, paths, errors, pages and typed answers."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any, Generic, Protocol, TypeVar
from urllib.parse import quote

import httpx
from pydantic import TypeAdapter, ValidationError

from softsense.client.errors import Refused, Unreachable
from softsense.client.values import to_json
from softsense.errors import Invalid

T = TypeVar("T")

DEFAULT_URL = "http://127.0.0.1:8000"
LOOPBACK = re.compile(r"localhost|127\.[\d.]+|::1")
CONNECT_SECONDS = 5
PAGE_ITEMS = 100


class Named(Protocol):
    @property
    def id(self) -> str: ...


Id = str | Named
"""An id, or the result that has it."""


def id_of(thing: Id) -> str:
    return thing if isinstance(thing, str) else thing.id


def segment(thing: Id, *, last: bool = False) -> str:
    """A name or id as one step of a path. Only a route's last step can hold a slash."""
    name = id_of(thing)
    # The server unquotes before it routes, so `a/b` would reach another route however it were quoted.
    if not name or ("/" in name and not last):
        raise Invalid(f"{name!r} is no name or id: one cannot be empty or hold a slash.")
    return quote(name, safe="", errors="replace").replace(".", "%2E")


@dataclass(frozen=True)
class _Page(Generic[T]):
    items: list[T]
    next: str | None


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


class Connection:
    def __init__(self, url: str | None, api_key: str | None, timeout: float | None) -> None:
        address = _address(url or os.environ.get("SOFTSENSE_URL") or DEFAULT_URL)
        key = (os.environ.get("SOFTSENSE_API_KEY", "") if api_key is None else api_key).strip()
        if not (key.isascii() and key.isprintable()):
            raise Invalid("The API key holds characters that no key has. Check SOFTSENSE_API_KEY.")
        self.url = str(address.copy_with(userinfo=b"")).rstrip("/")
        self._http = httpx.Client(
            base_url=f"{str(address).rstrip('/')}/api/v1",
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=httpx.Timeout(timeout, connect=CONNECT_SECONDS),
            # Plain HTTP has no certificate to check, and loading the authorities takes a tenth of a command's time.
            verify=address.scheme == "https" and httpx.create_ssl_context(),
            # A site's proxy cannot reach this machine's loopback, and need not see the data.
            trust_env=not LOOPBACK.fullmatch(address.host),
        )

    def close(self) -> None:
        self._http.close()

    @contextmanager
    def open(
        self,
        method: str,
        path: str,
        body: Any = None,
        query: Mapping[str, Any] | None = None,
        **request: Any,
    ) -> Iterator[httpx.Response]:
        """A successful answer, not yet read. A None in the query is left out."""
        if body is not None:
            request |= {"content": to_json(body), "headers": {"Content-Type": "application/json"}}
        params = {
            name: value.isoformat() if isinstance(value, datetime) else value
            for name, value in (query or {}).items()
            if value is not None
        }
        try:
            with self._http.stream(method, path, params=params, **request) as response:
                if not response.is_success:
                    raise Refused(response.status_code, self._detail(response))
                yield response
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise Unreachable(
                    f"The certificate of {self.url} is not trusted ({error}). It must name that host, and "
                    "SSL_CERT_FILE must name your site's certificate authority."
                ) from None
            raise Unreachable(
                f"No server answers at {self.url} ({error}). Start one with `softsense serve`, "
                "or set SOFTSENSE_URL to the address of yours."
            ) from None
        except httpx.RequestError as error:
            raise Unreachable(f"The server at {self.url} stopped answering: {error!r}.") from None

    def send(self, method: str, path: str, body: Any = None, **request: Any) -> bytes:
        with self.open(method, path, body, **request) as response:
            return response.read()

    def call(self, kind: type[T], method: str, path: str, body: Any = None, **request: Any) -> T:
        content = self.send(method, path, body, **request)
        try:
            answer: T = _adapter(kind).validate_json(content)
        except ValidationError as error:
            fault = error.errors()[0]
            raise Unreachable(
                f"{self.url} does not answer as this version of Softsense does "
                f"({' '.join(map(str, fault['loc'])) or 'body'}: {fault['msg']}). Check SOFTSENSE_URL."
            ) from None
        return answer

    def items(self, kind: type[T], path: str, limit: int | None) -> list[T]:
        """The newest items of a paged list, or all."""
        found: list[T] = []
        cursor = None
        while limit is None or len(found) < limit:
            query = {"cursor": cursor, "limit": min(PAGE_ITEMS, limit - len(found)) if limit else PAGE_ITEMS}
            page: _Page[T] = self.call(_Page[kind], "GET", path, query=query)  # type: ignore[valid-type]
            found += page.items
            if not (cursor := page.next):
                break
        return found

    def download(self, path: str, **query: Any) -> Iterator[bytes]:
        with self.open("GET", path, query=query) as response:
            yield from response.iter_bytes()

    def _detail(self, response: httpx.Response) -> str:
        response.read()
        if response.headers.get("content-type") != "application/problem+json":
            return (
                f"{self.url} answered {response.status_code} {response.reason_phrase}. Check SOFTSENSE_URL."
            )
        if response.status_code == 401 and "Authorization" not in self._http.headers:
            return f"The server at {self.url} needs a key. Set SOFTSENSE_API_KEY; `softsense keys create` makes one."
        return str(response.json().get("detail"))


class Resource:
    def __init__(self, connection: Connection) -> None:
        self._server = connection


def _address(url: str) -> httpx.URL:
    try:
        address = httpx.URL(url.strip())
    except httpx.InvalidURL:
        address = httpx.URL()
    if address.scheme not in ("http", "https") or not address.host or (address.port or 0) > 65535:
        raise Invalid(f"The server's address (SOFTSENSE_URL) must look like {DEFAULT_URL}.")
    return address

"""Keeping other sites' pages from reaching the service through a user's browser."""

import re
from collections.abc import Mapping

from softsense.errors import Forbidden

# Names that no other site can own. A name that it does own, it could point at this machine.
LOCAL_HOST = re.compile(rb"(localhost|[\d.]+|\[[\da-f:]+\])(:\d+)?")
OWN_SITE = (None, b"same-origin", b"none")


class SameSite:
    def __init__(self, hosts: str, loopback: bool) -> None:
        self._hosts = set(hosts.lower().replace(",", " ").encode().split())
        self._any_host = not (loopback or self._hosts)

    def check(self, path: str, headers: Mapping[bytes, bytes]) -> None:
        host = headers.get(b"host", b"localhost").lower()
        if not (self._any_host or LOCAL_HOST.fullmatch(host) or host.partition(b":")[0] in self._hosts):
            raise Forbidden(
                "The service does not go by this host name. Add the name to SOFTSENSE_ALLOWED_HOSTS."
            )
        # An image or a script is fetched without an Origin. A link to a page is the one thing to let through.
        origin = headers.get(b"origin")
        foreign = headers.get(b"sec-fetch-site") not in OWN_SITE and path not in ("/", "/docs")
        if foreign or (origin and origin.lower().partition(b"://")[2] != host):
            raise Forbidden(
                "Requests from another site's pages are refused. Call the service from a program."
            )

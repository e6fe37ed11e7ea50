"""Remembering what the database said for under a second, so that a prediction does not wait for it.

An entry in steady use is read again in the background before it expires.
"""

import asyncio
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from time import monotonic
from typing import Generic, TypeVar

from softsense.db import OUTAGES

T = TypeVar("T")

REFRESH_SECONDS, FRESH_SECONDS = 0.4, 0.8
# With a value in hand, a database that takes longer than this is taken to be down.
PATIENCE_SECONDS = 1.0
MAX_ENTRIES = 20_000


class Patience:
    """Shared by all that read one database, so that an outage is waited for once, not once for each entry."""

    def __init__(self) -> None:
        self._began: dict[int, float] = {}
        self._last_end = 0.0

    @contextmanager
    def reading(self) -> Iterator[None]:
        self._began[threading.get_ident()] = monotonic()
        try:
            yield
        finally:
            self._last_end = monotonic()
            del self._began[threading.get_ident()]

    def seconds_left(self) -> float:
        now = monotonic()
        silent_since = max(min(self._began.copy().values(), default=now), self._last_end)
        return silent_since + PATIENCE_SECONDS - now


@dataclass
class _Entry(Generic[T]):
    value: T | None = None
    read_at: float = -FRESH_SECONDS
    reading: Future[T] | None = None
    cut_off: T | None = None
    """What stands in for the value while the database is down."""
    retry_at: float = 0.0


class Fresh(Generic[T]):
    def __init__(
        self, patience: Patience, load: Callable[[str], T], cut_off: Callable[[T], T] = lambda value: value
    ) -> None:
        self._patience, self._load, self._cut_off = patience, load, cut_off
        self._entries: dict[str, _Entry[T]] = {}
        self._threads = ThreadPoolExecutor(2)

    def peek(self, key: str) -> T | None:
        """The value, if that takes no waiting."""
        entry = self._entries.get(key)
        if entry is None:
            return None
        age = monotonic() - entry.read_at
        if age > REFRESH_SECONDS:
            if entry.cut_off is not None and monotonic() < entry.retry_at:
                return entry.cut_off
            self._refresh(key, entry)
        return entry.value if age < FRESH_SECONDS else None

    async def get(self, key: str) -> T:
        if (value := self.peek(key)) is not None:
            return value
        asked = monotonic()
        if len(self._entries) > MAX_ENTRIES:
            self._entries.clear()
        entry = self._entries.setdefault(key, _Entry())
        reading = asyncio.wrap_future(self._refresh(key, entry))
        # asyncio logs a failure that nobody has looked at.
        reading.add_done_callback(lambda done: done.cancelled() or done.exception())
        if entry.value is None:
            await asyncio.shield(reading)
        else:
            await asyncio.wait([reading], timeout=max(0, self._patience.seconds_left()))
            if not reading.done() or isinstance(reading.exception(), OUTAGES):
                entry.cut_off = stand_in = self._cut_off(entry.value)
                entry.retry_at = monotonic() + REFRESH_SECONDS
                return stand_in
        value = reading.result()
        # A reading that was under way already may have stalled, with an answer from before a change.
        return value if entry.read_at > asked - FRESH_SECONDS else await self.get(key)

    def forget(self, key: str) -> None:
        """Call it after committing a change. A reading that is under way then goes nowhere."""
        if self._entries.pop(key, None):
            # Read again now, so that what was in use is in hand if the database goes down.
            self._refresh(key, self._entries.setdefault(key, _Entry()))

    def _refresh(self, key: str, entry: _Entry[T]) -> Future[T]:
        if entry.reading is None or entry.reading.done():
            entry.reading = self._threads.submit(self._read, key, entry)
        return entry.reading

    def _read(self, key: str, entry: _Entry[T]) -> T:
        began = monotonic()
        try:
            with self._patience.reading():
                value = self._load(key)
        except Exception as error:
            if entry.value is None or not isinstance(error, OUTAGES):
                self._entries.pop(key, None)
            raise
        entry.value, entry.read_at, entry.cut_off = value, began, None
        return value

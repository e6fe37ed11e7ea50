"""Remembering what the database said for under a second, so that a prediction does not wait for it.

An entry in steady use is read again in the background before it expires.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from time import monotonic
from typing import Generic, TypeVar

from sqlalchemy.exc import OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout

T = TypeVar("T")

REFRESH_SECONDS, FRESH_SECONDS = 0.4, 0.8
# With a value in hand, a database that takes longer than this is taken to be down.
PATIENCE_SECONDS = 1.0
MAX_ENTRIES = 20_000


@dataclass
class _Entry(Generic[T]):
    value: T | None = None
    read_at: float = -FRESH_SECONDS
    reading: Future[T] | None = None
    cut_off: T | None = None
    """What stands in for the value while the database is down."""


class Fresh(Generic[T]):
    def __init__(self, load: Callable[[str], T], cut_off: Callable[[T], T] = lambda value: value) -> None:
        self._load, self._cut_off = load, cut_off
        self._entries: dict[str, _Entry[T]] = {}
        self._threads = ThreadPoolExecutor(2)

    def peek(self, key: str) -> T | None:
        """The value, if that takes no waiting."""
        entry = self._entries.get(key)
        if entry is None:
            return None
        age = monotonic() - entry.read_at
        if age > REFRESH_SECONDS:
            self._refresh(key, entry)
        return entry.value if age < FRESH_SECONDS else entry.cut_off

    async def get(self, key: str) -> T:
        if (value := self.peek(key)) is not None:
            return value
        if len(self._entries) > MAX_ENTRIES:
            self._entries.clear()
        entry = self._entries.setdefault(key, _Entry())
        reading = asyncio.shield(asyncio.wrap_future(self._refresh(key, entry)))
        if entry.value is None:
            return await reading
        try:
            return await asyncio.wait_for(reading, PATIENCE_SECONDS)
        except (TimeoutError, OperationalError, PoolTimeout):
            entry.cut_off = self._cut_off(entry.value)
            return entry.cut_off

    def forget(self, key: str) -> None:
        """Call it after committing a change. A reading that is under way then goes nowhere."""
        self._entries.pop(key, None)

    def _refresh(self, key: str, entry: _Entry[T]) -> Future[T]:
        if entry.reading is None or entry.reading.done():
            entry.reading = self._threads.submit(self._read, key, entry)
        return entry.reading

    def _read(self, key: str, entry: _Entry[T]) -> T:
        began = monotonic()
        try:
            value = self._load(key)
        except Exception as error:
            if entry.value is None or not isinstance(error, OperationalError | PoolTimeout):
                self.forget(key)
            raise
        entry.value, entry.read_at, entry.cut_off = value, began, None
        return value

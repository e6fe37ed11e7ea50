import asyncio
import threading

import pytest
from sqlalchemy.exc import OperationalError

from softsense.services import fresh
from softsense.services.fresh import FRESH_SECONDS, Fresh, Patience


class Source:
    """A value behind a cache, with a clock that moves only when told, and reads that can stall or fail."""

    def __init__(self):
        self.now, self.value, self.down = 100.0, "old", False
        self.began, self.flowing = threading.Event(), threading.Event()
        self.flowing.set()
        self.cache = Fresh(Patience(), self._load, lambda value: f"{value}, cut off")

    def _load(self, _):
        value = self.value
        self.began.set()
        self.flowing.wait()
        if self.down:
            raise OperationalError(None, None, OSError())
        return value

    def get(self):
        return asyncio.run(self.cache.get(""))


@pytest.fixture
def source(monkeypatch):
    source = Source()
    monkeypatch.setattr(fresh, "monotonic", lambda: source.now)
    monkeypatch.setattr(fresh, "PATIENCE_SECONDS", 60)
    assert source.get() == "old"
    source.now += 2 * FRESH_SECONDS
    return source


def test_the_answer_to_a_stalled_read_is_not_taken_for_current(source):
    source.began.clear(), source.flowing.clear()
    assert source.cache.peek("") is None
    source.began.wait()
    source.value, source.now = "new", source.now + 2 * FRESH_SECONDS

    async def ask_as_it_ends():
        asyncio.get_running_loop().call_soon(source.flowing.set)
        return await source.cache.get("")

    assert asyncio.run(ask_as_it_ends()) == "new"


def test_a_value_is_marked_for_as_long_as_it_cannot_be_read(source):
    source.value, source.down = "new", True
    assert source.get() == source.cache.peek("") == "old, cut off"
    source.down, source.now = False, source.now + FRESH_SECONDS
    assert source.get() == "new"

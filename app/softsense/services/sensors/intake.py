"""The thread that writes readings. Those that arrive while it commits share its next transaction."""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from queue import SimpleQueue

from cachetools import LRUCache

from softsense.core.series import MINUTE
from softsense.db import OUTAGES, Database
from softsense.errors import Invalid
from softsense.services.predictions import Row
from softsense.services.sensors import readings
from softsense.services.sensors.readings import Delivery, Receipt, Tails
from softsense.services.times import moment, now_ticks

# A transaction takes no more requests once it has this many rows, and a longer request goes in by parts.
BATCH_ROWS = 500
MAX_AHEAD = 15 * MINUTE
TAIL_BYTES = 256_000_000

Waiting = tuple[Delivery, Future[Receipt]]


def parts(name: str, rows: Sequence[Row], times: Sequence[int]) -> Iterator[Delivery]:
    """Oldest first, so that each part finds its past stored. There is one even for no rows."""
    order = sorted(range(len(rows)), key=times.__getitem__)
    if rows and times[order[-1]] > now_ticks() + MAX_AHEAD:
        # Stored, it would lie in wait among the true readings of that time.
        raise Invalid(
            f"The time {moment(times[order[-1]]).isoformat()} is in the future. Check the clock and the time zone."
        )
    for start in range(0, len(rows) or 1, BATCH_ROWS):
        part = order[start : start + BATCH_ROWS]
        yield Delivery(name, [rows[row] for row in part], [times[row] for row in part])


class Intake:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._queue: SimpleQueue[Waiting | None] = SimpleQueue()
        self._tails: Tails = LRUCache(TAIL_BYTES, lambda tail: min(2 * tail[1].values.nbytes, TAIL_BYTES))

    def submit(self, delivery: Delivery) -> Future[Receipt]:
        """The future is done once the readings are committed."""
        future: Future[Receipt] = Future()
        self._queue.put((delivery, future))
        return future

    @contextmanager
    def running(self) -> Iterator[None]:
        threading.Thread(target=self._run, daemon=True).start()
        try:
            yield
        finally:
            self._queue.put(None)

    def _run(self) -> None:
        batch: list[Waiting] = []
        rows = 0
        for delivery, future in iter(self._queue.get, None):
            if future.set_running_or_notify_cancel():
                batch.append((delivery, future))
                rows += len(delivery.rows)
            if batch and (rows >= BATCH_ROWS or self._queue.empty()):
                self._write(batch)
                batch, rows = [], 0

    def _write(self, batch: list[Waiting]) -> None:
        try:
            with self._db.write() as connection:
                answers = readings.store(connection, [delivery for delivery, _ in batch], self._tails)
        except Exception as error:
            if len(batch) > 1 and not isinstance(error, OUTAGES):
                # One request's fault must not cost the others their readings.
                for waiting in batch:
                    self._write([waiting])
                return
            answers = [error] * len(batch)
        for (_, future), answer in zip(batch, answers, strict=True):
            if isinstance(answer, Exception):
                future.set_exception(answer)
            else:
                future.set_result(answer)

"""Giving up on a Postgres that is frozen or cut off, for which libpq would wait for ever.

A time limit would end slow queries too. So a query that has heard nothing for a while has a new connection tried
beside it, and only if that goes unanswered as well is the server taken to be silent. From then on everything fails
at once, until one of those tries is answered.
"""

import threading
import time
from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Any, TypeVar

import psycopg
from psycopg.abc import PQGen
from psycopg.errors import ConnectionTimeout

T = TypeVar("T")

# psycopg wakes a waiting query ten times a second.
QUIET_WAKES = 3
PAUSE_SECONDS = 1.0
SILENT = "The server does not answer"


class Lookout:
    def __init__(self) -> None:
        self.silent = False
        self._probing = threading.Lock()
        self._connect: Callable[[], _Connection]

    def connect(self, _dialect: Any, _record: Any, arguments: Any, options: Any) -> "_Connection":
        """For SQLAlchemy's `do_connect` event."""
        if self.silent:
            raise psycopg.OperationalError(SILENT)
        self._connect = partial(_Connection.connect, *arguments, **options)
        try:
            connection = self._connect()
        except ConnectionTimeout:
            self.suspect(silent=True)
            raise
        connection.lookout = self
        return connection

    def suspect(self, silent: bool = False) -> None:
        if self._probing.acquire(blocking=False):
            self.silent = silent
            threading.Thread(target=self._probe, daemon=True).start()

    def _probe(self) -> None:
        try:
            while not self._answers():
                self.silent = True
        finally:
            self.silent = False
            time.sleep(PAUSE_SECONDS)
            self._probing.release()

    def _answers(self) -> bool:
        """A refusal is an answer too."""
        try:
            self._connect().close()
        except psycopg.OperationalError as error:
            return not isinstance(error, ConnectionTimeout)
        return True


class _Connection(psycopg.Connection[Any]):
    lookout: Lookout

    def wait(self, gen: PQGen[T], *arguments: Any, **options: Any) -> T:
        return super().wait(self._watched(gen), *arguments, **options)

    def _watched(self, steps: PQGen[T]) -> PQGen[T]:
        wakes = count(1)
        try:
            wanted = next(steps)
            while True:
                if not (ready := (yield wanted)):
                    if self.lookout.silent:
                        self.pgconn.finish()
                        raise psycopg.OperationalError(SILENT)
                    if next(wakes) >= QUIET_WAKES:
                        self.lookout.suspect()
                wanted = steps.send(ready)
        except StopIteration as end:
            result: T = end.value
            return result

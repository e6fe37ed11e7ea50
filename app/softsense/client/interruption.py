"""Ctrl-C during a request that makes something on the server."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import TypeVar

from softsense.errors import SoftsenseError

T = TypeVar("T")


@contextmanager
def undone_if_stopped(
    make: Callable[[], T], undo: Callable[[T], object], hurry: Callable[[], None] = lambda: None
) -> Iterator[T]:
    """What `make` gives, undone on Ctrl-C.

    The server finishes a request whose sender has gone, and only the answer says what there is to undo. So
    `make` runs in a thread that the signal does not reach. A second Ctrl-C stops waiting for it.
    """
    made: Future[T] = Future()

    def run() -> None:
        if made.set_running_or_notify_cancel():
            try:
                made.set_result(make())
            except BaseException as error:
                made.set_exception(error)

    try:
        threading.Thread(target=run, daemon=True).start()
        yield made.result()
    except KeyboardInterrupt as interrupt:
        hurry()
        if not made.cancel() and made.exception() is None:
            try:
                undo(made.result())
            except SoftsenseError as error:
                interrupt.add_note(str(error))
        raise

"""Keeping worker processes alive, and no longer than their parent.

Each worker's standard input is a pipe from this process. The system closes it however this process ends,
even by SIGKILL, and a worker that reads the end of it hands back its job and exits.
Its standard output is a pipe back, on which it shows that it is not frozen.
"""

import logging
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, cast

CHECK_SECONDS = 0.5
EXIT_SECONDS = 5
# How long a worker may be silent: before its first sign of life, and beyond a lease after it.
START_SECONDS, GRACE_SECONDS = 60, 5

log = logging.getLogger(__name__)


class _Worker(subprocess.Popen[bytes]):
    def __init__(self, patience: float) -> None:
        # In its own session, so that Ctrl-C reaches only the parent, which then stops it in order.
        command = [sys.executable, "-P", "-m", "softsense_worker"]
        super().__init__(command, 0, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)
        self._seconds_left = max(patience, START_SECONDS)
        threading.Thread(target=self._listen, args=[patience], daemon=True).start()

    def kill_if_frozen(self) -> None:
        # Counted in checks, not by the clock, which runs on while the whole machine is paused.
        self._seconds_left -= CHECK_SECONDS
        if self._seconds_left < 0:
            log.warning("Worker %d is frozen; killing it", self.pid)
            self.kill()

    def dismiss(self) -> None:
        cast(IO[bytes], self.stdin).close()

    def _listen(self, patience: float) -> None:
        with cast(IO[bytes], self.stdout) as signs:
            while signs.read(1):
                self._seconds_left = patience


@contextmanager
def supervise(count: int, lease_seconds: float) -> Iterator[None]:
    patience = lease_seconds + GRACE_SECONDS

    def replace_the_lost() -> None:
        while not stopping.wait(CHECK_SECONDS):
            for place, worker in enumerate(workers):
                if worker.poll() is None:
                    worker.kill_if_frozen()
                    continue
                log.warning("Worker %d ended with code %d; starting another", worker.pid, worker.returncode)
                worker.dismiss()
                try:
                    workers[place] = _Worker(patience)
                except OSError as error:
                    log.warning("Could not start a worker, and will try again: %s", error)

    workers = [_Worker(patience) for _ in range(count)]
    stopping = threading.Event()
    watcher = threading.Thread(target=replace_the_lost, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        stopping.set()
        watcher.join()
        for worker in workers:
            worker.dismiss()
        for worker in workers:
            try:
                worker.wait(EXIT_SECONDS)
            except subprocess.TimeoutExpired:
                worker.kill()
                worker.wait()

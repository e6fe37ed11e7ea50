"""Keeping worker processes alive, and no longer than their parent.

Each worker's standard input is a pipe from this process. The system closes it however this process ends,
even by SIGKILL, and a worker that reads the end of it hands back its job and exits.
"""

import logging
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

CHECK_SECONDS = 0.5
EXIT_SECONDS = 5

log = logging.getLogger(__name__)


@contextmanager
def supervise(count: int) -> Iterator[None]:
    def start() -> subprocess.Popen[bytes]:
        # In its own session, so that Ctrl-C reaches only the parent, which then stops it in order.
        command = [sys.executable, "-P", "-m", "softsense_worker"]
        return subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)

    def restart_the_dead() -> None:
        while not stopping.wait(CHECK_SECONDS):
            for place, worker in enumerate(workers):
                if worker.poll() is not None:
                    log.warning(
                        "Worker %d ended with code %d; starting another", worker.pid, worker.returncode
                    )
                    _dismiss(worker)
                    workers[place] = start()

    workers = [start() for _ in range(count)]
    stopping = threading.Event()
    watcher = threading.Thread(target=restart_the_dead, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        stopping.set()
        watcher.join()
        for worker in workers:
            _dismiss(worker)
        for worker in workers:
            try:
                worker.wait(EXIT_SECONDS)
            except subprocess.TimeoutExpired:
                worker.kill()
                worker.wait()


def _dismiss(worker: subprocess.Popen[bytes]) -> None:
    if worker.stdin:
        worker.stdin.close()

"""One worker process, started by the supervisor. It lives until its standard input closes."""

import os
import sys
import threading
import time
import warnings
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from celery import signals
from celery.exceptions import SecurityWarning
from threadpoolctl import threadpool_limits

from softsense import logs
from softsense.db import Database
from softsense.queue import TRAIN_TASK, celery_app
from softsense.settings import Settings
from softsense_worker.consumer import PromptConsumer
from softsense_worker.runner import Runner

HAND_BACK_SECONDS = 3
NICENESS = 10
SIGN_SECONDS = 0.5


def main() -> None:
    settings = Settings()
    if hasattr(os, "nice"):
        # A plant's request must not wait for a core that a job is using.
        os.nice(NICENESS)
    with suppress(OSError):
        # When memory runs out, Linux then kills a worker, and not the API or the database.
        Path("/proc/self/oom_score_adj").write_text("1000")
    threading.Thread(target=_show_life, daemon=True).start()
    # With a receiver for this signal, Celery leaves logging alone.
    signals.setup_logging.connect(lambda **_: None, weak=False)
    logs.configure(settings.log_level)
    threadpool_limits(settings.blas_threads)
    runner = Runner(Database(settings), timedelta(seconds=settings.lease_seconds))
    app = celery_app(settings)

    @app.task(name=TRAIN_TASK)  # type: ignore[untyped-decorator]
    def train(job_id: str) -> None:
        runner.run(job_id)

    def leave() -> None:
        # Celery would wait for the running job. Nothing in this process needs saving, so it does not.
        threading.Timer(HAND_BACK_SECONDS, os._exit, [1]).start()
        try:
            runner.hand_back()
        finally:
            os._exit(0)

    def follow_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        leave()

    threading.Thread(target=follow_parent, daemon=True).start()
    # On a thread, because the signal may have interrupted a transaction.
    signals.worker_shutting_down.connect(lambda **_: threading.Thread(target=leave).start(), weak=False)
    # Its advice for root names an option that this command lacks, and messages here are never pickles.
    warnings.simplefilter("ignore", SecurityWarning)
    app.Worker(
        pool_cls="solo",
        consumer_cls=PromptConsumer,
        concurrency=1,
        loglevel="WARNING",
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()


def _show_life() -> None:
    with suppress(OSError):
        while os.write(1, b"."):
            time.sleep(SIGN_SECONDS)


if __name__ == "__main__":
    main()

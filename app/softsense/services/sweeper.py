"""Work that no request asks for: repairs after faults, taking on retrained models, and deleting what has expired."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from sqlalchemy import select, update

from softsense.db import Database, now
from softsense.db.tables import jobs
from softsense.queue import Queue
from softsense.services import chunks
from softsense.services.jobs import REPUBLISH_AFTER
from softsense.services.sensors import retention, retraining

MAX_LOST_ATTEMPTS = 3
SWEEP_SECONDS = 1.0

log = logging.getLogger(__name__)


@contextmanager
def sweeping(db: Database, queue: Queue) -> Iterator[None]:
    """Sweep in the background. Any number of processes may do so at once."""
    stopping = threading.Event()
    chores: list[Callable[[Database], object]] = [
        requeue_lost_jobs,
        partial(republish, queue=queue),
        chunks.purge,
        retraining.adopt,
        retention.prune,
    ]

    def run() -> None:
        while not stopping.wait(SWEEP_SECONDS):
            failures = []
            # One that fails must not hold up the rest: on a full disk, the deletions are what makes room.
            for chore in chores:
                try:
                    chore(db)
                except Exception as error:
                    failures.append(error)
            if failures:
                log.warning("A sweep failed, and will be repeated: %s", failures[0])

    threading.Thread(target=run, daemon=True).start()
    try:
        yield
    finally:
        stopping.set()


def requeue_lost_jobs(db: Database) -> None:
    with db.write() as connection:
        moment = now(connection)
        lost = update(jobs).where(jobs.c.status == "running", jobs.c.due_at < moment)
        lost = lost.values(lost_attempts=jobs.c.lost_attempts + 1)
        error = (
            f"This job lost its worker {MAX_LOST_ATTEMPTS} times. If the service was killed, cut off or out of disk, "
            "post the job again. Otherwise the worker may lack the memory: use fewer rows or inputs."
        )
        last = jobs.c.lost_attempts + 1 >= MAX_LOST_ATTEMPTS
        connection.execute(lost.where(last).values(status="failed", error=error, finished_at=moment))
        connection.execute(lost.values(status="queued", progress=0.0))


def republish(db: Database, queue: Queue) -> None:
    """Only while the broker holds fewer messages than there are jobs, or a long wait would flood it."""
    with db.read() as connection:
        waiting = (jobs.c.status == "queued") & (jobs.c.due_at <= now(connection))
        due = connection.scalars(select(jobs.c.id).where(waiting).order_by(jobs.c.id)).all()
    if not due or (length := queue.length()) is None or length >= len(due):
        return
    with db.write() as connection:
        connection.execute(update(jobs).where(waiting).values(due_at=now(connection) + REPUBLISH_AFTER))
    queue.publish(*due)

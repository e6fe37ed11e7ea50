"""Running one job at a time, with a heartbeat beside it."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from softsense import logs
from softsense.core.errors import Untrainable
from softsense.core.fit import fit
from softsense.core.training import Interrupted
from softsense.db import OUTAGES, Database, lacks_room
from softsense.errors import SoftsenseError
from softsense.services import models
from softsense.services.attempts import Attempt, claim
from softsense.services.preparation import prepare

BEAT_SECONDS = 0.25

log = logging.getLogger(__name__)


class Runner:
    def __init__(self, db: Database, lease: timedelta) -> None:
        self._db, self._lease = db, lease
        self._attempt: Attempt | None = None

    def run(self, job_id: str) -> None:
        token = logs.job_id.set(job_id)
        try:
            self._attempt = attempt = claim(self._db, job_id, self._lease)
            if attempt and (error := self._train(attempt)):
                log.info("job failed", extra={"error": error})
                attempt.fail(error)
        except OUTAGES as error:
            log.warning("Lost the database; job %s will run again: %s", job_id, error)
        finally:
            self._attempt = None
            logs.job_id.reset(token)

    def hand_back(self) -> None:
        if attempt := self._attempt:
            attempt.hand_back()

    def _train(self, attempt: Attempt) -> str | None:
        """Why it failed, if it did. That is stored only after this has let go of the job's memory."""
        log.info("job started", extra={"attempt": attempt.job.attempt})
        try:
            with _heartbeat(attempt):
                plan = prepare(self._db, attempt.job.request).plan
                model = models.new_row(attempt.job, plan, fit(plan, attempt.watch))
            attempt.succeed(model)
            log.info("job trained", extra={"model_id": model["id"]})
        except Interrupted:
            log.info("Job %s was cancelled, or given to another worker", attempt.job.id)
        except OUTAGES as error:
            if not lacks_room(error):
                raise
            return "The database's disk is full or refuses writes. Make room there, and post the job again."
        except (SoftsenseError, Untrainable) as error:
            return str(error)
        except MemoryError:
            return "The worker ran out of memory. Use fewer rows, inputs or hidden units."
        except Exception as error:
            log.exception("Job %s failed", attempt.job.id)
            return f"Training failed with {type(error).__name__}; the worker's log has the details."
        return None


@contextmanager
def _heartbeat(attempt: Attempt) -> Iterator[None]:
    done = threading.Event()

    def beat() -> None:
        while not done.wait(BEAT_SECONDS):
            try:
                attempt.watch.cancelled = not attempt.beat()
            except OUTAGES as error:
                log.warning("A heartbeat of job %s failed: %s", attempt.job.id, error)

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()

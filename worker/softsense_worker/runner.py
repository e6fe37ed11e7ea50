"""Running one job at a time, with a heartbeat beside it."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from sqlalchemy.exc import OperationalError

from softsense import logs
from softsense.core.errors import Untrainable
from softsense.core.fit import fit
from softsense.core.training import Interrupted
from softsense.db import Database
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
        self._attempt = attempt = claim(self._db, job_id, self._lease)
        if attempt is None:
            return
        token = logs.job_id.set(job_id)
        log.info("job started", extra={"attempt": attempt.job.attempt})
        try:
            with _heartbeat(attempt):
                plan = prepare(self._db, attempt.job.request).plan
                model = models.new_row(attempt.job, plan, fit(plan, attempt.watch))
            attempt.succeed(model)
            log.info("job trained", extra={"model_id": model["id"]})
        except Interrupted:
            log.info("Job %s was cancelled, or given to another worker", job_id)
        except OperationalError as error:
            log.warning("Lost the database; job %s will run again when its lease ends: %s", job_id, error)
        except (SoftsenseError, Untrainable) as error:
            log.info("job failed", extra={"error": str(error)})
            attempt.fail(str(error))
        except MemoryError:
            attempt.fail("The worker ran out of memory. Use fewer rows, inputs or hidden units.")
        except Exception as error:
            log.exception("Job %s failed", job_id)
            attempt.fail(f"Training failed with {type(error).__name__}; the worker's log has the details.")
        finally:
            self._attempt = None
            logs.job_id.reset(token)

    def hand_back(self) -> None:
        if attempt := self._attempt:
            attempt.hand_back()


@contextmanager
def _heartbeat(attempt: Attempt) -> Iterator[None]:
    done = threading.Event()

    def beat() -> None:
        while not done.wait(BEAT_SECONDS):
            try:
                attempt.watch.cancelled = not attempt.beat()
            except OperationalError as error:
                log.warning("A heartbeat of job %s failed: %s", attempt.job.id, error)

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()

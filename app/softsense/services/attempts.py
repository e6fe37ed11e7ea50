"""A worker's hold on a job.

A claim raises the job's attempt number, and every later write is conditional on that number and on the job
still running. So a worker that was cancelled, frozen or given up for dead can change nothing, and a job
yields at most one model.
"""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import Connection, insert, update

from softsense.core.training import Watch
from softsense.db import Database, now
from softsense.db.tables import jobs, models
from softsense.services import histories
from softsense.services.jobs import Job, load


@dataclass
class Attempt:
    db: Database
    job: Job
    lease: timedelta
    watch: Watch
    saved_records: int = 0

    def beat(self) -> bool:
        """Renew the lease and save progress. False if the job is no longer ours."""
        with self.db.write() as connection:
            saved = self._write(connection, due_at=now(connection) + self.lease)
        self.saved_records += saved or 0
        return saved is not None

    def succeed(self, model: dict[str, Any]) -> None:
        """`model` is its row."""
        with self.db.write() as connection:
            end = {"status": "succeeded", "stop_reason": model["summary"]["stop_reason"], "progress": 1.0}
            if self._write(connection, **end, model_id=model["id"], finished_at=now(connection)) is not None:
                connection.execute(insert(models), model)

    def fail(self, error: str) -> None:
        with self.db.write() as connection:
            self._write(connection, status="failed", error=error, finished_at=now(connection))

    def hand_back(self) -> None:
        """Return the job to the queue at once, without counting this attempt as lost."""
        with self.db.write() as connection:
            self._write(connection, status="queued", progress=0.0, due_at=now(connection))

    def _write(self, connection: Connection, **values: Any) -> int | None:
        """The number of new history records saved, or None if the job is no longer ours."""
        ours = update(jobs).where(
            jobs.c.id == self.job.id, jobs.c.attempt == self.job.attempt, jobs.c.status == "running"
        )
        if not connection.execute(ours.values({"progress": self.watch.progress} | values)).rowcount:
            return None
        first = self.saved_records
        records = self.watch.history[first:]
        histories.append(connection, self.job.id, first, records)
        return len(records)


def claim(db: Database, job_id: str, lease: timedelta) -> Attempt | None:
    """None if the job is not waiting: its message came twice, or it was cancelled."""
    with db.write() as connection:
        moment = now(connection)
        waiting = update(jobs).where(jobs.c.id == job_id, jobs.c.status == "queued")
        start = waiting.values(
            status="running", attempt=jobs.c.attempt + 1, started_at=moment, due_at=moment + lease
        )
        if not connection.execute(start).rowcount:
            return None
        histories.append(connection, job_id, 0, [])
        return Attempt(db, load(connection, job_id), lease, Watch())

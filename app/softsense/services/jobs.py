"""Training jobs as users see them. The job's row is the truth; a message only wakes a worker."""

import logging
from datetime import datetime, timedelta
from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy import Connection, RowMapping, func, insert, select, update

from softsense.core.solvers.base import Stop
from softsense.db import Database, now
from softsense.db.tables import jobs
from softsense.errors import Conflict, TooMany
from softsense.queue import Queue
from softsense.services import datasets
from softsense.services.job_request import JobRequest
from softsense.services.preparation import prepare
from softsense.services.records import Page, find, new_id, page
from softsense.tables import Note

Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]
ACTIVE = ("queued", "running")
REPUBLISH_AFTER = timedelta(seconds=2)

log = logging.getLogger(__name__)


class Job(BaseModel):
    id: str
    status: Status
    progress: float = Field(description="From 0 to 1: the share of the budget used.")
    stop_reason: Stop | None
    model_id: str | None
    error: str | None
    dataset_id: str
    target: str
    method: str
    request: JobRequest = Field(description="What was asked for, with defaults filled in.")
    notes: list[Note] = Field(description="Columns and rows that are left out, and why.")
    attempt: int = Field(description="How many times a worker has started it.")
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


def create(db: Database, queue: Queue, request: JobRequest) -> Job:
    notes = prepare(db, request).notes
    with db.write() as connection:
        job = add(connection, queue, request, notes)
    queue.publish(job.id)
    return job


def add(connection: Connection, queue: Queue, request: JobRequest, notes: list[Note]) -> Job:
    """Store a prepared job. Publish its id once the transaction has committed."""
    if connection.execute(select(func.count()).where(jobs.c.status == "queued")).scalar_one() >= queue.limit:
        raise TooMany(
            f"{queue.limit} jobs are waiting, which is the limit (SOFTSENSE_MAX_QUEUED_JOBS). "
            "Wait, cancel some, or add workers."
        )
    for dataset_id in sorted(filter(None, [request.dataset_id, request.lab_dataset_id])):
        datasets.hold(connection, dataset_id)
    job_id, moment = new_id(), now(connection)
    row = {
        "id": job_id,
        "dataset_id": request.dataset_id,
        "lab_dataset_id": request.lab_dataset_id,
        "request": request.model_dump(mode="json"),
        "notes": notes,
        "status": "queued",
        "progress": 0.0,
        "attempt": 0,
        "lost_attempts": 0,
        "created_at": moment,
        "due_at": moment + REPUBLISH_AFTER,
    }
    connection.execute(insert(jobs), row)
    log.info("job queued", extra={"job_id": job_id, "method": request.method})
    return load(connection, job_id)


def get(db: Database, job_id: str) -> Job:
    with db.read() as connection:
        return load(connection, job_id)


def load(connection: Connection, job_id: str) -> Job:
    return _view(find(connection, jobs, select(jobs), job_id))


def list_all(db: Database, cursor: str | None, limit: int) -> Page[Job]:
    return page(db, jobs, select(jobs), _view, cursor, limit)


def census(db: Database) -> tuple[dict[str, int], datetime | None]:
    """How many jobs are in each state, and when the oldest queued one was posted."""
    with db.read() as connection:
        counts = dict(connection.execute(select(jobs.c.status, func.count()).group_by(jobs.c.status)).all())
        return counts, connection.scalar(select(func.min(jobs.c.created_at)).where(jobs.c.status == "queued"))


def cancel(db: Database, job_id: str) -> Job:
    """The job ends here and now. Its worker stops at its next heartbeat, and can store no model."""
    with db.write() as connection:
        cancel_active(connection, [job_id])
        job = load(connection, job_id)
    if job.status != "cancelled":
        raise Conflict(f"Job {job_id} has already {job.status}, so there is nothing to cancel.")
    return job


def cancel_active(connection: Connection, job_ids: list[str]) -> None:
    active = update(jobs).where(jobs.c.id.in_(job_ids), jobs.c.status.in_(ACTIVE))
    connection.execute(
        active.values(status="cancelled", stop_reason=Stop.CANCELLED, finished_at=now(connection))
    )


def _view(row: RowMapping) -> Job:
    return Job.model_validate({**row, "target": row["request"]["target"], "method": row["request"]["method"]})

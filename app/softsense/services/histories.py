"""A job's error at each iteration, stored in binary batches so that long runs stay cheap to record."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy import Connection, delete, insert, select

from softsense.core.training import Record
from softsense.db import Database
from softsense.db.tables import histories, jobs
from softsense.services.records import find


def append(connection: Connection, job_id: str, first_iteration: int, records: Sequence[Record]) -> None:
    """Replace the history from this iteration on, so that a new attempt or a repeated write is harmless."""
    later = histories.c.first_iteration >= first_iteration
    connection.execute(delete(histories).where(histories.c.job_id == job_id, later))
    if records:
        data = np.array(records, "<f8").tobytes()
        connection.execute(
            insert(histories).values(job_id=job_id, first_iteration=first_iteration, data=data)
        )


def get(db: Database, job_id: str) -> dict[str, list[float]]:
    with db.read() as connection:
        find(connection, jobs, select(jobs.c.id), job_id)
        batches = connection.scalars(
            select(histories.c.data).where(histories.c.job_id == job_id).order_by(histories.c.first_iteration)
        )
        records = np.frombuffer(b"".join(batches), "<f8").reshape(-1, len(Record._fields))
    return {
        "iteration": list(range(len(records))),
        **dict(zip(Record._fields, records.T.tolist(), strict=True)),
    }

"""A job's error at each iteration, stored in binary batches so that long runs stay cheap to record."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from pydantic import BaseModel, Field
from sqlalchemy import Connection, delete, insert, select

from softsense.core.arrays import Matrix
from softsense.core.curves import log_spaced
from softsense.core.training import Record
from softsense.db import Database
from softsense.db.tables import histories, jobs
from softsense.services.records import find


class History(BaseModel):
    """Parallel lists. Errors are in the target's unit, and iteration 0 is the first weights."""

    iteration: list[int]
    seconds: list[float] = Field(description="Since the solver got its arrays.")
    train_rmse: list[float]
    validation_rmse: list[float | None]


def append(connection: Connection, job_id: str, first: int, records: Sequence[Record]) -> None:
    """Replace the history from this record on, so that a new attempt or a repeated write is harmless."""
    connection.execute(
        delete(histories).where(histories.c.job_id == job_id, histories.c.first_record >= first)
    )
    if records:
        data = np.fromiter(chain.from_iterable(records), "<f8").tobytes()
        connection.execute(insert(histories), {"job_id": job_id, "first_record": first, "data": data})


def get(db: Database, job_id: str) -> Matrix:
    with db.read() as connection:
        find(connection, jobs, select(jobs.c.id), job_id)
        return load(connection, job_id)


def load(connection: Connection, job_id: str) -> Matrix:
    """One row for each field of Record."""
    batches = connection.scalars(
        select(histories.c.data).where(histories.c.job_id == job_id).order_by(histories.c.first_record)
    )
    return np.frombuffer(b"".join(batches), "<f8").reshape(-1, len(Record._fields)).T


def thinned(history: Matrix, points: int) -> Matrix:
    return history[:, log_spaced(history.shape[1], points)]


def as_lists(history: Matrix) -> dict[str, Any]:
    """The fields of History."""
    return dict(zip(Record._fields, [history[0].astype(int).tolist(), *history[1:].tolist()], strict=True))

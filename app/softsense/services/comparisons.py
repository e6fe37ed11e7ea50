"""Comparisons: one ordinary job per method, all with the same rows, split and first weights."""

from pydantic import BaseModel, Field
from sqlalchemy import RowMapping, insert, select

from softsense.core import curves
from softsense.core.arrays import Matrix
from softsense.db import Database
from softsense.db.tables import comparisons
from softsense.queue import Queue
from softsense.services import histories, jobs
from softsense.services.histories import History
from softsense.services.job_request import ComparisonRequest
from softsense.services.jobs import Job, Status
from softsense.services.preparation import prepare
from softsense.services.records import Page, find, new_id, page

CURVE_POINTS = 1000
# A comparison has the first of these that any of its jobs has.
PRECEDENCE: tuple[Status, ...] = ("running", "queued", "cancelled", "failed", "succeeded")


class ComparisonSummary(BaseModel):
    id: str
    job_ids: list[str]


class Level(BaseModel):
    """When each method first had this training error or less; null if it has not."""

    train_rmse: float
    seconds: dict[str, float | None]
    iterations: dict[str, int | None]


class Comparison(ComparisonSummary):
    status: Status = Field(description="Ends when every job has; `succeeded` only if every job did.")
    progress: float
    jobs: list[Job]
    curves: dict[str, History] = Field(description=f"By method, thinned to {CURVE_POINTS:,} points.")
    levels: list[Level]


def create(db: Database, queue: Queue, request: ComparisonRequest) -> Comparison:
    prepared = [(job, prepare(db, job).notes) for job in request.jobs()]
    with db.write() as connection:
        summary = ComparisonSummary(
            id=new_id(), job_ids=[jobs.add(connection, queue, *job).id for job in prepared]
        )
        connection.execute(insert(comparisons), summary.model_dump())
    queue.publish(*summary.job_ids)
    return get(db, summary.id)


def get(db: Database, comparison_id: str) -> Comparison:
    with db.read() as connection:
        summary = _view(find(connection, comparisons, select(comparisons), comparison_id))
        members = [jobs.load(connection, job_id) for job_id in summary.job_ids]
        runs = {job.method: histories.load(connection, job.id) for job in members}
    thinned = {method: histories.thinned(run, CURVE_POINTS) for method, run in runs.items()}
    status = min((job.status for job in members), key=PRECEDENCE.index)
    return Comparison(
        **summary.model_dump(),
        status="running" if status == "queued" and any(job.attempt for job in members) else status,
        progress=sum(job.progress for job in members) / len(members),
        jobs=members,
        curves={method: History(**histories.as_lists(run)) for method, run in thinned.items()},
        levels=[_level(level, runs) for level in curves.error_levels([run[2] for run in runs.values()])],
    )


def list_all(db: Database, cursor: str | None, limit: int) -> Page[ComparisonSummary]:
    return page(db, comparisons, select(comparisons), _view, cursor, limit)


def cancel(db: Database, comparison_id: str) -> Comparison:
    with db.write() as connection:
        jobs.cancel_active(
            connection, find(connection, comparisons, select(comparisons), comparison_id)["job_ids"]
        )
    return get(db, comparison_id)


def _view(row: RowMapping) -> ComparisonSummary:
    return ComparisonSummary(**row)


def _level(rmse: float, runs: dict[str, Matrix]) -> Level:
    level = Level(train_rmse=rmse, seconds=dict.fromkeys(runs), iterations=dict.fromkeys(runs))
    for method, (iterations, seconds, errors, _) in runs.items():
        if (place := curves.first_at(errors, rmse)) is not None:
            level.seconds[method], level.iterations[method] = float(seconds[place]), int(iterations[place])
    return level

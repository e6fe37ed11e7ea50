"""Routes for training jobs."""

import asyncio
from time import monotonic
from typing import Annotated

from fastapi import APIRouter, Body, Query, Response
from fastapi.concurrency import run_in_threadpool

from softsense.api import examples
from softsense.api.bodies import JsonRoute, json_response
from softsense.api.context import Cursor, Limit, Service
from softsense.services import histories, jobs
from softsense.services.histories import History
from softsense.services.job_request import JobRequest
from softsense.services.jobs import Job
from softsense.services.records import Page

router = APIRouter(prefix="/jobs", tags=["jobs"], route_class=JsonRoute)

POLL_SECONDS = 0.02


@router.post("", status_code=202)
def create_job(service: Service, request: Annotated[JobRequest, Body(examples=[examples.JOB])]) -> Job:
    """Queue a training job. Once answered, it survives the loss of a worker, the broker or this process."""
    request.read_times_in(service.settings.timezone)
    return jobs.create(service.db, service.queue, request)


@router.get("")
def list_jobs(service: Service, cursor: Cursor = None, limit: Limit = 100) -> Page[Job]:
    return jobs.list_all(service.db, cursor, limit)


@router.get("/{job_id}")
async def get_job(
    service: Service,
    job_id: str,
    wait: Annotated[float, Query(ge=0, le=60, description="Wait up to this many seconds for it to end.")] = 0,
) -> Job:
    began = monotonic()
    while True:
        job = await run_in_threadpool(jobs.get, service.db, job_id)
        waited = monotonic() - began
        if job.status not in jobs.ACTIVE or waited >= wait:
            return job
        await asyncio.sleep(min(POLL_SECONDS + waited / 50, wait - waited))


@router.post("/{job_id}/cancel")
def cancel_job(service: Service, job_id: str) -> Job:
    """End a queued or running job. It keeps its history and makes no model."""
    return jobs.cancel(service.db, job_id)


@router.get("/{job_id}/history", response_model=History)
def get_job_history(
    service: Service,
    job_id: str,
    points: Annotated[
        int | None, Query(ge=2, description="Keep at most so many, evenly on a log axis.")
    ] = None,
) -> Response:
    """The error at each iteration so far."""
    history = histories.get(service.db, job_id)
    return json_response(histories.as_lists(histories.thinned(history, points) if points else history))

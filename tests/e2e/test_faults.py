"""A job that was answered 202 is never lost and never yields two models."""

import pytest
from sqlalchemy import update

from softsense.db.tables import jobs
from tests.harness import Service, refusal, wait_for
from tests.harness.fault_run import fault_run

pytestmark = pytest.mark.slow

PROMISED_SECONDS = 30
# Long enough for a test to strike while the job runs.
JOB_SECONDS = 1.5


def assert_one_model(api, job):
    job = api.wait_until(job, status="succeeded")
    assert [model["id"] for model in api.items("/models") if model["job_id"] == job["id"]] == [
        job["model_id"]
    ]
    seconds = api.history(job)["seconds"]
    assert seconds == sorted(seconds), "The history mixes attempts."


def test_a_killed_worker_is_replaced_and_its_job_runs_again(service, api):
    workers = service.workers()
    job = api.start_long_job(max_seconds=JOB_SECONDS)
    for worker in workers:
        worker.kill()
    api.wait_until(job, attempt=2)
    assert_one_model(api, job)
    assert not set(service.workers()) & set(workers)


def test_a_frozen_worker_that_wakes_adds_no_second_model(service, api):
    workers, other = service.workers(), api.start_long_job()
    job = api.start_long_job(max_seconds=JOB_SECONDS)
    # Frozen between writes: on SQLite, a process frozen in one holds up every other writer.
    with service.db.write() as connection:
        connection.execute(update(jobs).where(jobs.c.status == "running").values(progress=0))
        for worker in workers:
            worker.suspend()
    try:
        api.cancel(other)
        api.wait_until(job, status="queued")
    finally:
        for worker in workers:
            worker.resume()
    api.wait_until(job, status="succeeded", attempt=2)
    # With both workers on new jobs, the first attempt has surely ended.
    api.start_long_job(), api.start_long_job()
    assert set(service.workers()) == set(workers)
    assert_one_model(api, job)


def test_jobs_and_predictions_survive_the_whole_service_being_killed(service, api):
    predictions = api.predict(api.model, api.rows())
    running, blocker = api.start_long_job(), api.start_long_job()
    queued = api.submit()
    service.kill()
    service.start()
    assert api.predict(api.model, api.rows()) == predictions
    api.wait_until(running, status="running", attempt=2)
    api.cancel(blocker)
    assert_one_model(api, queued)


@pytest.mark.stack("embedded")
def test_with_default_settings_a_killed_job_is_running_again_within_30_seconds(postgres, tmp_path):
    with Service(tmp_path, postgres) as service:
        job = service.api.start_long_job()
        service.kill()
        service.start()
        assert service.api.wait_until(job, PROMISED_SECONDS, status="running", attempt=2)


@pytest.mark.stack("embedded")
def test_a_job_that_loses_three_workers_fails_and_says_so(service, api):
    job = api.start_long_job()
    for attempt in (1, 2, 3):
        api.wait_until(job, status="running", attempt=attempt)
        for worker in service.workers():
            worker.kill()
    assert "lost its worker 3 times" in api.wait_until(job, status="failed", attempt=3)["error"]


@pytest.mark.stack("postgres")
def test_jobs_survive_redis_restarting_empty(service, api):
    model, rows = api.model, api.rows(limit=1)
    running = api.start_long_job(), api.start_long_job()
    queued = api.submit()
    service.redis.stop()
    posted_meanwhile = api.submit()
    assert "broker" in refusal(api.get(f"{service.url}/health/ready"), 503)
    assert api.predict(model, rows)[0]["status"] == "good"
    service.redis.start()
    assert [api.cancel(job)["attempt"] for job in running] == [1, 1]
    assert_one_model(api, queued)
    assert_one_model(api, posted_meanwhile)


@pytest.mark.stack("postgres")
def test_a_job_survives_postgres_restarting(service, api):
    job = api.start_long_job(max_seconds=JOB_SECONDS)
    service.postgres.stop()
    assert "database" in refusal(api.get("/jobs"), 503)
    assert api.read(f"{service.url}/health/live") == {"status": "ok"}
    service.postgres.start()
    wait_for(api.is_ready, "the API to reconnect")
    assert_one_model(api, job)


def test_nothing_is_lost_repeated_or_wrong_through_a_run_of_faults(postgres, tmp_path):
    counts = fault_run(tmp_path, postgres, faults=5 if postgres else 3)
    assert all(counts[done] for done in ("uploads", "jobs", "readings", "labs", "predictions"))

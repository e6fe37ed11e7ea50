from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import select, update
from sqlalchemy.exc import OperationalError

from softsense.core.fit import fit
from softsense.db import tables
from softsense.services import histories, jobs, models
from softsense.services.attempts import claim
from softsense.services.preparation import prepare
from softsense.services.sweeper import requeue_lost_jobs

LONG, EXPIRED = timedelta(hours=1), timedelta(seconds=-1)


def finish(attempt):
    plan = prepare(attempt.db, attempt.job.request).plan
    attempt.succeed(models.new_row(attempt.job, plan, fit(plan, attempt.watch)))


def test_of_workers_that_claim_together_one_gets_the_job(db, job):
    with ThreadPoolExecutor(4) as pool:
        attempts = list(pool.map(lambda _: claim(db, job.id, LONG), range(4)))
    assert [attempt.job.attempt for attempt in attempts if attempt] == [1]


def test_a_live_lease_is_left_alone(db, job):
    attempt = claim(db, job.id, LONG)
    requeue_lost_jobs(db)
    assert attempt.beat()


def test_a_worker_given_up_for_dead_can_change_nothing(db, job):
    stale = claim(db, job.id, EXPIRED)
    requeue_lost_jobs(db)
    current = claim(db, job.id, LONG)
    finish(stale)
    stale.fail("too late")
    stale.hand_back()
    assert not stale.beat()
    assert jobs.get(db, job.id) == current.job
    assert histories.get(db, job.id).size == 0

    finish(current)
    assert [model.id for model in models.list_all(db, None, 9).items] == [jobs.get(db, job.id).model_id]


def test_a_job_cancelled_as_it_finishes_has_no_model(db, job):
    attempt = claim(db, job.id, LONG)
    jobs.cancel(db, job.id)
    finish(attempt)
    assert jobs.get(db, job.id).status == "cancelled"
    assert models.list_all(db, None, 9).items == []


def test_a_job_fails_at_its_third_lost_attempt_and_orderly_stops_do_not_count(db, job):
    statuses = []
    for _ in range(3):
        claim(db, job.id, LONG).hand_back()
        claim(db, job.id, EXPIRED)
        requeue_lost_jobs(db)
        statuses.append(jobs.get(db, job.id).status)
    assert statuses == ["queued", "queued", "failed"]


@pytest.mark.stack("postgres")
def test_a_worker_that_freezes_inside_a_transaction_does_not_hold_its_job_for_ever(db, job):
    claim(db, job.id, EXPIRED)
    with ThreadPoolExecutor() as pool, db.write() as frozen:
        frozen.execute(update(tables.jobs).values(progress=0.5))
        pool.submit(requeue_lost_jobs, db).result(timeout=30)
        with pytest.raises(OperationalError):
            frozen.execute(select(1))
        frozen.rollback()
    assert jobs.get(db, job.id).status == "queued"

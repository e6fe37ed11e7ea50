import signal

import pytest
from sqlalchemy import select

from softsense.db.tables import jobs
from tests.harness.processes import alive

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda how: how.name)
def test_stopping_leaves_no_process_and_hands_the_job_back(service, api, how):
    job, workers = api.start_long_job(), service.workers()
    assert service.supervisor.stop(how) == (-how if how == signal.SIGKILL else 0)
    assert not any(map(alive, workers))
    with service.db.read() as connection:
        row = connection.execute(select(jobs).where(jobs.c.id == job["id"])).one()
    assert (row.status, row.lost_attempts) == ("queued", 0)

    service.start()
    assert api.wait_until(job, status="running", attempt=2)

"""With a part of the service down or short of room, the rest goes on, and it recovers by itself."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil
import pytest
from sqlalchemy import func, select
from sqlalchemy.exc import OperationalError

from softsense.services.fresh import FRESH_SECONDS
from tests.harness import Service, plant_csv, refusal, wait_for
from tests.harness.sensors import Sensor, ago, codes

pytestmark = pytest.mark.slow

# These tell giving up from hanging. They are not speed targets.
PREDICTION_SECONDS, REFUSAL_SECONDS = 2.5, 8


@contextmanager
def stopped(server):
    server.stop()
    try:
        yield
    finally:
        server.start()


def frozen(server):
    return server.process.frozen()


@contextmanager
def within(seconds):
    began = time.monotonic()
    yield
    assert time.monotonic() - began < seconds


@contextmanager
def limited(process, resource, limit):
    before = process.rlimit(resource)
    process.rlimit(resource, (limit, before[1]))
    try:
        yield
    finally:
        process.rlimit(resource, before)


def unready(api):
    return refusal(api.get(f"{api.root}/health/ready"), 503)


@pytest.mark.stack("postgres")
@pytest.mark.parametrize("down", [stopped, frozen])
def test_without_postgres_predictions_go_on_and_the_rest_is_refused_quickly(service, api, down):
    model, rows = api.model, api.rows(limit=1)
    sensors = [Sensor(api, model) for _ in range(5)]
    expected = api.predict(model, rows)
    before = [sensor.predict(rows) for sensor in sensors]
    # A change drops what the API remembers of a sensor.
    sensors[0].act("resume")
    time.sleep(FRESH_SECONDS)
    requests = 40 * [
        lambda: api.get("/jobs"),
        lambda: api.post(f"{sensors[1].path}/readings", json={"rows": rows}),
        lambda: api.post(f"{sensors[1].path}/labs", json={"sample_id": "a", "sampled_at": ago(), "value": 1}),
    ] + [lambda: api.post("/datasets", content=plant_csv())]
    with down(service.postgres), ThreadPoolExecutor(len(requests)) as threads:
        with within(PREDICTION_SECONDS):
            assert api.predict(model, rows) == expected
            for sensor, [earlier] in zip(sensors, before, strict=True):
                [now] = sensor.predict(rows)
                assert (now["value"], now["status"]) == (earlier["value"], "uncertain")
                assert codes(now) > codes(earlier)
        with within(REFUSAL_SECONDS):
            for response in threads.map(lambda request: request(), requests):
                assert "database" in refusal(response, 503)
        assert "database" in (detail := unready(api))
        assert "broker" not in detail
        assert "softsense_database_up 0" in api.get(f"{api.root}/metrics").text
    wait_for(api.is_ready, "the API to reconnect")
    time.sleep(FRESH_SECONDS)
    assert [sensor.predict(rows) for sensor in sensors] == before
    assert sensors[1].history()["count"] == 0
    assert sensors[1].read(rows)[0]["value"] == expected[0]["value"]
    assert api.train()


@pytest.mark.stack("postgres")
@pytest.mark.parametrize("down", [stopped, frozen])
def test_without_redis_only_the_start_of_jobs_waits(service, api, down):
    sensor, rows = Sensor(api, api.model), api.rows(limit=1)
    before = sensor.predict(rows)
    with down(service.redis):
        with within(REFUSAL_SECONDS):
            job = api.submit()
        with within(PREDICTION_SECONDS):
            assert sensor.predict(rows) == before
            assert sensor.read(rows)[0]["value"] == before[0]["value"]
        with within(REFUSAL_SECONDS):
            assert "database" not in unready(api)
        with down(service.postgres), within(REFUSAL_SECONDS):
            assert {"database", "broker"} <= set(unready(api).split())
    wait_for(api.is_ready, "the API to reconnect")
    assert api.wait_until(job, status="succeeded")


@pytest.mark.stack("postgres")
def test_a_slow_query_is_waited_for_but_a_frozen_server_is_not(db, postgres):
    with db.read() as connection:
        assert connection.scalar(select(1, func.pg_sleep(4))) == 1
        with frozen(postgres), within(REFUSAL_SECONDS), pytest.raises(OperationalError, match="not answer"):
            connection.scalar(select(1))


@pytest.mark.stack("embedded")
def test_a_worker_that_freezes_inside_a_write_is_replaced(postgres, tmp_path):
    with Service(tmp_path, postgres, lease_seconds=1) as service:
        api, [worker] = service.api, service.workers()
        job = api.start_long_job()
        with service.db.read() as connection:
            probe = connection.connection.driver_connection
            probe.execute("PRAGMA busy_timeout = 100")
            while True:
                worker.suspend()
                try:
                    probe.executescript("BEGIN IMMEDIATE; ROLLBACK")
                except probe.OperationalError:
                    break
                worker.resume()
                time.sleep(0.0002)
        assert api.upload()["rows"] == 100
        api.wait_until(job, status="running", attempt=2)
        assert service.workers() != [worker]


@pytest.mark.stack("embedded")
def test_a_full_disk_fails_what_does_not_fit_and_nothing_else(postgres, tmp_path):
    with Service(tmp_path, postgres) as service:
        api, large = service.api, plant_csv(100_000)
        sensor, rows = Sensor(api, api.model), api.rows(limit=1)
        before, log = service.stored(), service.data_dir / "softsense.db-wal"
        with limited(service.processes["serve"].handle, psutil.RLIMIT_FSIZE, log.stat().st_size + 2_000_000):
            assert "database's disk is full" in refusal(api.post("/datasets", content=large), 503)
            assert "temporary files is full" in refusal(api.post("/datasets", files={"file": large}), 503)
            assert service.stored() == before
            assert sensor.read(rows)[0]["value"] == api.predict(api.model, rows)[0]["value"]
        with service.db.read() as connection:
            connection.connection.driver_connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        with limited(*service.workers(), psutil.RLIMIT_FSIZE, 600_000):
            job = api.submit(method="gdr", hidden=[300, 300], max_iterations=1)
            assert "disk is full" in api.wait_until(job, status="failed", attempt=1)["error"]
        assert api.upload(large)["rows"] == 100_000
        assert api.train()


@pytest.mark.stack("embedded")
def test_a_job_that_runs_out_of_memory_fails_and_the_worker_goes_on(postgres, tmp_path):
    with Service(tmp_path, postgres) as service:
        api, [worker] = service.api, service.workers()
        model, large = api.model, api.upload(plant_csv(10_000))
        with limited(worker, psutil.RLIMIT_AS, worker.memory_info().vms + 60_000_000):
            job = api.submit(large, hidden=[59, 59])
            assert "out of memory" in api.wait_until(job, status="failed", attempt=1)["error"]
            assert api.train()["metrics"] == model["metrics"]
        assert service.workers() == [worker]

from datetime import timedelta

from softsense.db import tables
from softsense.services import jobs, models
from softsense.services.sensors import changes, deployment, retraining, state
from softsense_worker.runner import Runner


def test_a_retrained_model_that_is_deleted_before_the_sweep_blocks_nothing(db, queue, job):
    def trained(job):
        Runner(db, timedelta(minutes=1)).run(job.id)
        return jobs.get(db, job.id).model_id

    deployment.deploy(db, "rvp", deployment.Deployment(model_id=trained(job)), None)
    again = jobs.create(db, queue, job.request)
    with state.editing(db, "rvp") as (connection, sensor):
        row = {"job_id": again.id, "origin_id": job.id, "sensor_id": sensor.id}
        connection.execute(tables.retrainings.insert(), row)
    models.delete(db, trained(again))

    retraining.adopt(db)
    assert changes.list_all(db, "rvp", None, 1).items[0].action == "retrained_model_deleted"
    with db.read() as connection:
        assert state.load(connection, "rvp").challenger_id is None

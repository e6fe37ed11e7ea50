"""Training a challenger on a model's original data plus what its sensor has gathered since."""

from sqlalchemy import Connection, select, update

from softsense.db import Database
from softsense.db.tables import jobs as job_rows
from softsense.db.tables import retrainings, sensors
from softsense.errors import Conflict, NotFound, SoftsenseError
from softsense.queue import Queue
from softsense.services import datasets, jobs, models
from softsense.services.job_request import JobRequest
from softsense.services.jobs import Job
from softsense.services.preparation import prepare
from softsense.services.sensors import changes, state
from softsense.services.sensors.deployment import ModelChoice, set_challenger
from softsense.services.sensors.gathering import gather
from softsense.services.sensors.state import Sensor


def retrain(db: Database, queue: Queue, name: str, by: str | None) -> Job:
    adopt(db, name)
    with db.read() as connection:
        sensor = state.load(connection, name)
        _check_idle(connection, sensor)
    origin = _origin(db, sensor)
    request = gather(db, sensor, origin.request)
    try:
        notes = prepare(db, request).notes
        with state.editing(db, name) as (connection, sensor):
            _check_idle(connection, sensor)
            job = jobs.add(connection, queue, request, notes)
            row = {"job_id": job.id, "origin_id": origin.id, "sensor_id": sensor.id}
            connection.execute(retrainings.insert(), row)
            changes.log(connection, sensor, by, "retrain", job_id=job.id)
    except SoftsenseError:
        for dataset_id in _datasets(request):
            datasets.delete(db, dataset_id)
        raise
    queue.publish(job.id)
    return job


def adopt(db: Database, name: str | None = None) -> None:
    """Make challengers of the models whose retraining has ended, for one sensor or for all."""
    ended = select(sensors.c.name, job_rows.c.id, job_rows.c.model_id).select_from(
        retrainings.join(sensors).join(job_rows, job_rows.c.id == retrainings.c.job_id)
    )
    ended = ended.where(job_rows.c.status.not_in(jobs.ACTIVE), *([sensors.c.name == name] if name else []))
    with db.read() as connection:
        found = connection.execute(ended).all()
    for sensor_name, job_id, model_id in found:
        with state.editing(db, sensor_name) as (connection, sensor):
            waiting = update(retrainings).where(
                retrainings.c.job_id == job_id, retrainings.c.sensor_id == sensor.id
            )
            if not connection.execute(waiting.values(sensor_id=None)).rowcount or model_id in (
                None,
                sensor.model_id,
            ):
                continue
            try:
                set_challenger(connection, sensor, ModelChoice(model_id=model_id, same_quality=True), None)
            except NotFound:
                changes.log(connection, sensor, None, "retrained_model_deleted", job_id=job_id)


def _check_idle(connection: Connection, sensor: Sensor) -> None:
    if job_id := connection.scalar(select(retrainings.c.job_id).where(retrainings.c.sensor_id == sensor.id)):
        raise Conflict(f"Job {job_id} is already retraining {sensor.name}. Wait for it to end, or cancel it.")


def _origin(db: Database, sensor: Sensor) -> Job:
    job_id = models.get(db, sensor.model_id).job_id
    if job_id is None:
        raise Conflict(
            "The model was imported, so its training data are not here. Train a new one with a job."
        )
    with db.read() as connection:
        first = connection.scalar(select(retrainings.c.origin_id).where(retrainings.c.job_id == job_id))
        origin = jobs.load(connection, first or job_id)
    for dataset_id in _datasets(origin.request):
        try:
            datasets.get(db, dataset_id)
        except NotFound:
            raise Conflict(
                f"The model's training data, dataset {dataset_id}, have been deleted. Train a new one with a job."
            ) from None
    return origin


def _datasets(request: JobRequest) -> set[str]:
    return {request.dataset_id, request.lab_dataset_id or request.dataset_id}

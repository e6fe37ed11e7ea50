"""Making a sensor, and choosing its models and its settings."""

from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import Connection, delete, func, insert, select
from sqlalchemy.exc import IntegrityError

from softsense.core.sensor.pulse import Pulse
from softsense.db import Database
from softsense.db.tables import models as model_rows
from softsense.db.tables import sensors, versions
from softsense.errors import Conflict, Invalid
from softsense.services import models
from softsense.services.records import new_id
from softsense.services.sensors import changes, feedback, state, windows
from softsense.services.sensors.options import STRICT, SensorOptions
from softsense.services.sensors.state import Sensor
from softsense.services.sensors.windows import ALWAYS, BEGINNING
from softsense.tables.names import find_name, names_like
from softsense.tables.vocabulary import units_differ


class ModelChoice(BaseModel):
    model_config = STRICT

    model_id: str
    same_quality: bool = Field(
        default=False, description="It is the sensor's quality, under another name or unit."
    )


class Deployment(SensorOptions, ModelChoice):
    """Settings that are left out stay as they are."""


def deploy(db: Database, name: str, request: Deployment, by: str | None) -> None:
    """Make the sensor, or make the model its next version."""
    try:
        _deploy(db, name, request, by)
    except IntegrityError:
        # Another process made the sensor at the same moment.
        _deploy(db, name, request, by)


def _deploy(db: Database, name: str, request: Deployment, by: str | None) -> None:
    with db.write() as connection:
        sensor = state.find(connection, [name], lock=True).get(name)
        models.hold(connection, request.model_id)
        sensor = sensor or _create(connection, name, request.model_id)
        if not sensor.version or sensor.model_id != request.model_id:
            _check_quality(connection, sensor, request)
            newest = select(func.max(versions.c.version)).where(versions.c.sensor_id == sensor.id)
            number = (connection.scalar(newest) or 0) + 1
            version = {"version": number, "model_id": request.model_id}
            origin = {
                "sensor_id": sensor.id,
                "previous": sensor.version or None,
                "created_at": datetime.now(UTC),
            }
            connection.execute(insert(versions), version | origin)
            _switch(connection, sensor, number)
            changes.log(connection, sensor, by, "deploy", **version)
        _configure(connection, sensor, request, by)
        state.save(connection, sensor)


def roll_back(db: Database, name: str, by: str | None) -> None:
    with state.editing(db, name) as (connection, sensor):
        previous = _version(connection, sensor, sensor.version).previous
        if previous is None:
            raise Conflict(
                f"Version {sensor.version} of {name} replaced none, so there is nothing to return to."
            )
        if sensor.previous_id is None:
            raise Conflict(f"The model of version {previous} has been deleted. Deploy another one.")
        _switch(connection, sensor, previous)
        changes.log(connection, sensor, by, "rollback", version=previous, model_id=sensor.model_id)


def challenge(db: Database, name: str, choice: ModelChoice | None, by: str | None) -> None:
    with state.editing(db, name) as (connection, sensor):
        set_challenger(connection, sensor, choice, by)


def set_challenger(
    connection: Connection, sensor: Sensor, choice: ModelChoice | None, by: str | None
) -> None:
    """A refusal leaves the sensor as it was."""
    model_id = choice.model_id if choice else None
    if model_id == sensor.challenger_id:
        return
    if choice:
        models.hold(connection, choice.model_id)
        if model_id == sensor.model_id:
            raise Conflict(f"That model is version {sensor.version} of {sensor.name}. Choose another.")
        _check_quality(connection, sensor, choice)
    sensor.challenger_id = model_id
    if choice:
        feedback.back_test(connection, sensor, sensor.seats(connection)[1])
    changes.log(connection, sensor, by, "challenger", model_id=model_id)


def configure(db: Database, name: str, request: SensorOptions, by: str | None) -> None:
    with state.editing(db, name) as (connection, sensor):
        _configure(connection, sensor, request, by)


def remove(db: Database, name: str) -> None:
    with db.write() as connection:
        connection.execute(delete(sensors).where(sensors.c.id == state.load(connection, name, lock=True).id))


def _create(connection: Connection, name: str, model_id: str) -> Sensor:
    sensor = Sensor(
        id=new_id(),
        name=name,
        version=0,
        model_id=model_id,
        previous_id=None,
        challenger_id=None,
        options=SensorOptions(),
        actions=[],
        tracks={},
        pulse=Pulse(),
        last_lab=None,
        stamp="",
        pruned_until=None,
        created_at=datetime.now(UTC),
    )
    connection.execute(insert(sensors), sensor.row())
    return sensor


def _version(connection: Connection, sensor: Sensor, version: int) -> Any:
    own = select(versions).where(versions.c.sensor_id == sensor.id, versions.c.version == version)
    return connection.execute(own).one()


def _switch(connection: Connection, sensor: Sensor, version: int) -> None:
    chosen = _version(connection, sensor, version)
    sensor.version, sensor.model_id, sensor.previous_id = version, chosen.model_id, None
    if chosen.previous:
        before = _version(connection, sensor, chosen.previous).model_id
        kept = select(model_rows.c.id).where(model_rows.c.id == before).with_for_update(read=True)
        sensor.previous_id = connection.scalar(kept)
    if sensor.challenger_id == sensor.model_id:
        sensor.challenger_id = None
    feedback.back_test(connection, sensor, sensor.seats(connection)[0])


def _check_quality(connection: Connection, sensor: Sensor, choice: ModelChoice) -> None:
    old, new = (models.contents(connection, id_).model.target for id_ in (sensor.model_id, choice.model_id))
    if not choice.same_quality and (units_differ(old.unit, new.unit) or not names_like(old.name, [new.name])):
        ours, theirs = (f"{tag.name!r}{f' in {tag.unit}' if tag.unit else ''}" for tag in (old, new))
        raise Conflict(
            f"{sensor.name} estimates {ours}, and this model {theirs}. Give it a sensor of its own, "
            "or add `same_quality: true` if only the spelling differs."
        )


def _configure(connection: Connection, sensor: Sensor, request: SensorOptions, by: str | None) -> None:
    given = {
        name: getattr(request, name) for name in request.model_fields_set & SensorOptions.model_fields.keys()
    }
    if "tag_map" in given:
        # An entry may outlive its model, since the next version may need it again.
        known = list(dict.fromkeys([*windows.tags_of(sensor.seats(connection)), *sensor.options.tag_map]))
        given["tag_map"] = {
            find_name(tag, known, "key of `tag_map`", "an input of the sensor's models"): source
            for tag, source in request.tag_map.items()
        }
        for tag in (tag for tag, source in request.tag_map.items() if not source.scale):
            raise Invalid(f"A scale of 0 would turn every reading of {tag!r} into one number.")
    changed = {name: value for name, value in given.items() if value != getattr(sensor.options, name)}
    if not changed:
        return
    sensor.options = sensor.options.model_copy(update=changed)
    if changed.keys() & {"hold_seconds", "stale_seconds"}:
        feedback.revise(connection, sensor, sensor.seats(connection), BEGINNING, afresh=ALWAYS)
    elif changed.keys() & {"gain", "bias_limit"}:
        feedback.revise(connection, sensor, sensor.seats(connection), BEGINNING)
    sensor.pruned_until = (sensor.pruned_until or BEGINNING) if sensor.options.retention_days else None
    changes.log(connection, sensor, by, "settings", **changed)

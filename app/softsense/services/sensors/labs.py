"""Lab results: entering, correcting and retracting them."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field
from sqlalchemy import Connection, RowMapping, delete, func, select

from softsense.core.series import MINUTE
from softsense.db import Database
from softsense.db.tables import labs
from softsense.db.upsert import upsert
from softsense.errors import Invalid, NotFound
from softsense.services.sensors import changes, feedback, state
from softsense.services.sensors.options import STRICT, Number
from softsense.services.sensors.state import Sensor
from softsense.services.times import Time, moment, now_ticks, ticks

# Clocks in a plant differ by this much without being wrong.
CLOCK_SLACK = 2 * MINUTE
UNSCORED: dict[str, Any] = {
    "comparand": {"raw": None},
    "outcome": {"accepted": False, "reason": "It was sampled before this version's back-test begins."},
}


class LabResult(BaseModel):
    model_config = STRICT

    sample_id: Annotated[str, BeforeValidator(lambda id_: str(id_) if type(id_) is int else id_)] = Field(
        min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]+$", description="The same id again corrects it."
    )
    sampled_at: Time = Field(description="When the sample was drawn, not when the result came.")
    value: Number


class Lab(BaseModel):
    sample_id: str
    sampled_at: datetime
    value: float
    accepted: bool
    reason: str | None = Field(description="Why it does not count for the bias.")
    raw: float | None = Field(description="The model's value at the sample time.")
    estimate: float | None = Field(None, description="That, with the bias from the labs before it.")


class LabAnswer(Lab):
    bias: float = Field(description="The sensor's bias now.")


def enter(db: Database, name: str, result: LabResult, by: str | None) -> LabAnswer:
    with state.editing(db, name) as (connection, sensor):
        [lab] = store(connection, sensor, [result], by)
        return LabAnswer(**vars(lab), bias=sensor.standing(sensor.seats(connection)[0]).bias)


def store(connection: Connection, sensor: Sensor, results: Sequence[LabResult], by: str | None) -> list[Lab]:
    check_not_future(max(result.sampled_at for result in results))
    named = select(labs).where(
        labs.c.sensor_id == sensor.id, labs.c.sample_id.in_([result.sample_id for result in results])
    )
    earlier = {row["sample_id"]: row for row in connection.execute(named).mappings()}
    rows, times = [], list[int]()
    for result in results:
        old, time = earlier.get(result.sample_id), ticks(result.sampled_at)
        if old and (old["sampled_at"], old["value"]) == (time, result.value):
            continue
        if old:
            changes.log(connection, sensor, by, "lab_corrected", **vars(result), was=_recorded(old))
        times += [time, old["sampled_at"]] if old else [time]
        rows.append(vars(result) | {"sensor_id": sensor.id, "sampled_at": time})
    if rows:
        connection.execute(upsert(connection, labs), rows)
        _revise(connection, sensor, min(times))
    return [view(row) for row in connection.execute(named).mappings()]


def retract(db: Database, name: str, sample_id: str, by: str | None) -> None:
    with state.editing(db, name) as (connection, sensor):
        own = delete(labs).where(labs.c.sensor_id == sensor.id, labs.c.sample_id == sample_id)
        old = connection.execute(own.returning(labs.c.sampled_at, labs.c.value)).mappings().first()
        if old is None:
            raise NotFound(f"{name} has no lab {sample_id[:60]!r}. Its history lists those that it has.")
        changes.log(connection, sensor, by, "lab_retracted", sample_id=sample_id, was=_recorded(old))
        _revise(connection, sensor, old["sampled_at"])


def between(connection: Connection, sensor: Sensor, first: int, last: int) -> list[Lab]:
    own = select(labs).where(labs.c.sensor_id == sensor.id, labs.c.sampled_at.between(first, last))
    return [view(row) for row in connection.execute(own.order_by(labs.c.sampled_at)).mappings()]


def view(row: RowMapping) -> Lab:
    entry = row["champion"] or UNSCORED
    return Lab(sample_id=row["sample_id"], **_recorded(row), **entry["outcome"] | entry["comparand"])


def check_not_future(sampled_at: datetime) -> None:
    if ticks(sampled_at) > now_ticks() + CLOCK_SLACK:
        raise Invalid(
            f"The sample time {sampled_at.isoformat()} is in the future. Check it and its time zone."
        )


def _recorded(row: RowMapping) -> dict[str, Any]:
    return {"sampled_at": moment(row["sampled_at"]), "value": row["value"]}


def _revise(connection: Connection, sensor: Sensor, first: int) -> None:
    sensor.last_lab = connection.scalar(
        select(func.max(labs.c.sampled_at)).where(labs.c.sensor_id == sensor.id)
    )
    feedback.revise(connection, sensor, sensor.seats(connection), first)

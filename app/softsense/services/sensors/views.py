"""What is told of a sensor."""

from datetime import datetime
from typing import Any, cast

import numpy as np
from pydantic import BaseModel, Field
from sqlalchemy import Connection, bindparam, select

from softsense.core import status
from softsense.core.sensor.health import Health
from softsense.core.sensor.standing import Standing
from softsense.core.status import Prediction
from softsense.db import Database
from softsense.db.tables import jobs, labs, models, readings, retrainings, sensors, versions
from softsense.services.predictions import Answer
from softsense.services.records import Page, page
from softsense.services.sensors import state
from softsense.services.sensors.feedback import BACK_TEST_LABS
from softsense.services.sensors.labs import CLOCK_SLACK
from softsense.services.sensors.options import SensorOptions, plant_names
from softsense.services.sensors.state import Seat, Sensor
from softsense.services.times import moment, now_ticks

_NEWEST = (
    select(readings.c.time, readings.c.served)
    .where(readings.c.sensor_id == bindparam("sensor"), readings.c.time <= bindparam("until"))
    .order_by(readings.c.time.desc())
    .limit(4)
)


class SensorAnswer(Answer):
    raw: float | None = Field(description="The value before the bias.")


class Served(SensorAnswer):
    time: datetime
    version: int
    challenger: float | None = Field(None, description="The challenger's value, with its own bias.")


class Duel(BaseModel):
    """Each model's error, with its own bias, on the same labs."""

    labs: int
    champion_rmse: float | None
    challenger_rmse: float | None


class Challenger(BaseModel):
    model_id: str
    bias: float
    recent: Duel = Field(description="On recent labs, some of which it may have been trained on.")
    unseen: Duel = Field(description="On those that neither model was trained on. Promote by this one.")


class Version(BaseModel):
    version: int
    model_id: str
    created_at: datetime


class SensorSummary(BaseModel):
    name: str
    version: int
    model_id: str
    target: str
    unit: str | None
    bias: float
    bias_frozen: bool
    bias_limit: float
    gain: float = Field(description="The one in use.")
    health: Health
    latest: Served | None = Field(
        description="The newest reading. Once that is stale it is `bad`, with no value."
    )
    last_lab_at: datetime | None = Field(description="The sample time of the newest lab that was compared.")
    challenger_id: str | None
    created_at: datetime


class SensorDetail(SensorSummary):
    inputs: list[str] = Field(description="The tags to send, as the plant names them.")
    settings: SensorOptions
    versions: list[Version]
    challenger: Challenger | None
    retrain_job_id: str | None = Field(description="The job that is to give the next challenger.")


def get(db: Database, name: str) -> SensorDetail:
    with db.read() as connection:
        sensor = state.load(connection, name)
        seats = sensor.seats(connection)
        own = select(versions).where(versions.c.sensor_id == sensor.id).order_by(versions.c.version)
        return SensorDetail(
            **vars(_summary(connection, sensor)),
            inputs=plant_names(seats[0].tags, sensor.options.mapped(seats[0].tags)),
            settings=sensor.options,
            versions=[Version.model_validate(dict(row)) for row in connection.execute(own).mappings()],
            challenger=_challenger(connection, sensor, seats) if sensor.challenger_id else None,
            retrain_job_id=connection.scalar(
                select(retrainings.c.job_id).where(retrainings.c.sensor_id == sensor.id)
            ),
        )


def list_all(db: Database, cursor: str | None, limit: int) -> Page[SensorSummary]:
    found = page(db, sensors, select(sensors), Sensor.of, cursor, limit)
    with db.read() as connection:
        return Page([_summary(connection, sensor) for sensor in found.items], found.next)


def _summary(connection: Connection, sensor: Sensor) -> SensorSummary:
    seat = sensor.seats(connection)[0]
    standing, target = sensor.standing(seat), seat.reader.model.target
    tracker = standing.tracker
    return SensorSummary(
        name=sensor.name,
        version=sensor.version,
        model_id=sensor.model_id,
        target=target.name,
        unit=target.unit,
        bias=standing.bias,
        bias_frozen=tracker.frozen,
        bias_limit=seat.tuning.limit,
        gain=seat.tuning.gains[tracker.leader],
        health=standing.health,
        latest=_latest(connection, sensor, seat, standing),
        last_lab_at=moment(tracker.times[-1]) if tracker.times else None,
        challenger_id=sensor.challenger_id,
        created_at=sensor.created_at,
    )


def _latest(connection: Connection, sensor: Sensor, seat: Seat, standing: Standing) -> Served | None:
    now = now_ticks()
    rows = connection.execute(_NEWEST, {"sensor": sensor.id, "until": now + CLOCK_SLACK}).all()
    if not rows:
        return None
    time, served = rows[0]
    if now - time > seat.reader.patience(np.array([row.time for row in reversed(rows)]))[-1]:
        served |= status.nothing(status.stale(now - time)) | {"raw": None, "challenger": None}
    standing.doubt(cast(Prediction, served), now)
    return Served(time=moment(time), **served)


def _trained_until(connection: Connection, seat: Seat) -> float:
    """Rows without timestamps do not say, but a retraining took every lab until it began."""
    if (until := seat.reader.upkeep.trained_until) is not None:
        return until
    retrained = jobs.join(retrainings, retrainings.c.job_id == jobs.c.id).join(models)
    began = connection.scalar(
        select(jobs.c.created_at).select_from(retrained).where(models.c.id == seat.model_id)
    )
    return began.timestamp() if began else 0.0


def _challenger(connection: Connection, sensor: Sensor, seats: list[Seat]) -> Challenger:
    since = max(sensor.tracks[seat.role]["since"] for seat in seats)
    own = select(labs).where(labs.c.sensor_id == sensor.id, labs.c.sampled_at >= since)
    recent = connection.execute(own.order_by(labs.c.sampled_at.desc()).limit(BACK_TEST_LABS)).mappings().all()
    # A lab that both models hold back is a wrong lab, and would drown the others.
    fair = [
        lab
        for lab in recent
        if all(lab[seat.role]["outcome"]["estimate"] is not None for seat in seats)
        and any(not lab[seat.role]["outcome"]["wild"] for seat in seats)
    ]
    trained = max(_trained_until(connection, seat) for seat in seats)

    def duel(rows: list[Any]) -> Duel:
        champion, challenger = (
            float(
                np.mean([(lab["value"] - lab[seat.role]["outcome"]["estimate"]) ** 2 for lab in rows]) ** 0.5
            )
            if rows
            else None
            for seat in seats
        )
        return Duel(labs=len(rows), champion_rmse=champion, challenger_rmse=challenger)

    return Challenger(
        model_id=seats[1].model_id,
        bias=sensor.standing(seats[1]).bias,
        recent=duel(fair),
        unseen=duel([lab for lab in fair if moment(lab["sampled_at"]).timestamp() > trained]),
    )

"""A sensor's row, and the models that it names, in the form that the core works with."""

import random
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import Connection, RowMapping, bindparam, select, update

from softsense.core.sensor.bias import DEFAULT_LIMIT, GAINS, Tracker, Tuning
from softsense.core.sensor.pulse import Pulse
from softsense.core.sensor.standing import Standing
from softsense.core.sensor.window import Reader
from softsense.core.series import SECOND
from softsense.core.verdict import Grade
from softsense.db import Database
from softsense.db.tables import sensors
from softsense.services import models
from softsense.services.records import not_found
from softsense.services.sensors.options import SensorOptions
from softsense.services.times import ticks

Role = Literal["champion", "challenger"]
NAMED = select(sensors).where(sensors.c.name.in_(bindparam("names", expanding=True))).order_by(sensors.c.id)
LOCKED = NAMED.with_for_update(key_share=True)


@dataclass(frozen=True)
class Seat:
    """A model at work in a sensor."""

    role: Role
    model_id: str
    reader: Reader
    tuning: Tuning
    grade: Grade

    @property
    def tags(self) -> list[str]:
        return self.reader.model.features.tags


@dataclass
class Sensor:
    id: str
    name: str
    version: int
    model_id: str
    previous_id: str | None
    challenger_id: str | None
    options: SensorOptions
    actions: list[dict[str, Any]]
    tracks: dict[Role, dict[str, Any]]
    pulse: Pulse
    last_lab: int | None
    stamp: str
    pruned_until: int | None
    created_at: datetime

    @classmethod
    def of(cls, row: RowMapping) -> "Sensor":
        fields: dict[str, Any] = {
            **row,
            "options": SensorOptions(**row["options"]),
            "pulse": Pulse(**row["pulse"]),
        }
        return cls(**fields)

    def row(self) -> dict[str, Any]:
        return vars(self) | {"options": self.options.model_dump(exclude_defaults=True)}

    def restamp(self) -> None:
        self.stamp = f"{random.getrandbits(64):x}"

    def seats(self, connection: Connection) -> list[Seat]:
        """The champion, then any challenger."""
        named: dict[Role, str | None] = {"champion": self.model_id, "challenger": self.challenger_id}
        return [self._seat(connection, role, model_id) for role, model_id in named.items() if model_id]

    def seats_and_fallback(self, connection: Connection) -> list[Seat]:
        """With the champion that a rollback would bring."""
        fallback = [self._seat(connection, "champion", self.previous_id)] if self.previous_id else []
        return self.seats(connection) + fallback

    def standing(self, seat: Seat) -> Standing:
        return Standing(
            Tracker(**self.tracks[seat.role]["tracker"]),
            seat.tuning,
            self.pulse,
            seat.reader.upkeep,
            seat.grade,
            _ticks(self.options.lab_interval_seconds),
            ticks(self.created_at),
        )

    def _seat(self, connection: Connection, role: Role, model_id: str) -> Seat:
        (model, upkeep, grade), options = models.contents(connection, model_id), self.options
        tuning = Tuning(
            GAINS if options.gain is None else (options.gain,),
            options.bias_limit or DEFAULT_LIMIT * upkeep.target_deviation,
            upkeep.target_deviation,
        )
        reader = Reader(model, upkeep, _ticks(options.hold_seconds), _ticks(options.stale_seconds))
        return Seat(role, model_id, reader, tuning, grade)


def find(connection: Connection, names: list[str], *, lock: bool) -> Mapping[str, Sensor]:
    rows = connection.execute(LOCKED if lock else NAMED, {"names": names}).mappings()
    return {row["name"]: Sensor.of(row) for row in rows}


def load(connection: Connection, name: str, *, lock: bool = False) -> Sensor:
    for sensor in find(connection, [name], lock=lock).values():
        return sensor
    raise not_found(sensors, name)


def save(connection: Connection, sensor: Sensor) -> None:
    sensor.restamp()
    changing = {
        name: value for name, value in sensor.row().items() if name not in ("id", "name", "created_at")
    }
    connection.execute(update(sensors).where(sensors.c.id == sensor.id), changing)


@contextmanager
def editing(db: Database, name: str) -> Iterator[tuple[Connection, Sensor]]:
    """The sensor, locked. It is saved as the block ends."""
    with db.write() as connection:
        sensor = load(connection, name, lock=True)
        yield connection, sensor
        save(connection, sensor)


def _ticks(seconds: float | None) -> int | None:
    return None if seconds is None else round(seconds * SECOND)

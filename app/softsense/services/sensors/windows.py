"""The stored readings that a prediction at some time depends on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection, bindparam, func, select

from softsense.core.arrays import Matrix
from softsense.core.series import Ticks
from softsense.db.tables import readings
from softsense.services.predictions import keys_for
from softsense.services.sensors.state import Seat, Sensor

BEGINNING, END = -(2**62), 2**62

Tags = dict[str, float]
"""A reading's usable values."""
Spans = Sequence[tuple[int, int]]
ALWAYS = [(BEGINNING, END)]

_OWN = readings.c.sensor_id == bindparam("sensor")
_BACKWARDS = select(readings.c.time).where(_OWN).order_by(readings.c.time.desc()).limit(1)
_STARTS = select(
    *(
        func.coalesce(query.scalar_subquery(), BEGINNING)
        for query in (
            _BACKWARDS.where(readings.c.time <= bindparam("reached")),
            _BACKWARDS.where(readings.c.time <= bindparam("time")).offset(bindparam("rows")),
        )
    )
)
_AFTER = (
    select(readings.c.time)
    .where(_OWN, readings.c.time > bindparam("time"))
    .order_by(readings.c.time)
    .limit(bindparam("rows"))
)
_BETWEEN = select(readings.c.time, readings.c.tags).where(
    _OWN, readings.c.time.between(bindparam("first"), bindparam("last"))
)


@dataclass(frozen=True)
class Window:
    """Readings in order of time, with values (tags, rows)."""

    tags: list[str]
    times: Ticks
    values: Matrix

    @classmethod
    def of(cls, tags: list[str], rows: Mapping[int, Tags]) -> "Window":
        times = sorted(rows)
        # Each row is under the spelling of the model that served it.
        values = [
            [row.get(key or "", np.nan) for key in keys_for(tags, [row])]
            for row in map(rows.__getitem__, times)
        ]
        return cls(tags, np.array(times, np.int64), np.reshape(values, (len(times), len(tags))).T.copy())

    def extended(self, rows: Mapping[int, Tags]) -> "Window":
        later = Window.of(self.tags, rows)
        return Window(
            self.tags,
            np.concatenate([self.times, later.times]),
            np.concatenate([self.values, later.values], 1),
        )

    def for_seat(self, seat: Seat) -> tuple[Ticks, Matrix]:
        own = (
            self.values
            if seat.tags == self.tags
            else self.values[[self.tags.index(tag) for tag in seat.tags]]
        )
        return self.times, own

    def trimmed(self, seats: Sequence[Seat]) -> "Window":
        """Only what a later reading can need."""
        reach, rows = needs(seats)
        reached = int(self.times.searchsorted(self.times[-1] - reach, side="right"))
        first = max(0, min(reached, len(self.times) - rows) - 1)
        return Window(self.tags, self.times[first:], self.values[:, first:])


def tags_of(seats: Sequence[Seat]) -> list[str]:
    return list(dict.fromkeys(tag for seat in seats for tag in seat.tags))


def needs(seats: Sequence[Seat]) -> tuple[int, int]:
    """How far a window reaches back, in time and in readings."""
    return max(seat.reader.reach for seat in seats), max(seat.reader.rows for seat in seats)


def start(connection: Connection, sensor: Sensor, time: int, back: tuple[int, int]) -> int:
    """Where the window for this time begins."""
    bounds = {"sensor": sensor.id, "time": time, "reached": time - back[0], "rows": back[1]}
    return int(min(connection.execute(_STARTS, bounds).one()))


def influence(
    connection: Connection, sensor: Sensor, seats: Sequence[Seat], sent: Window, first: int
) -> Spans:
    """The times whose windows hold any of these readings from `first` on."""
    reach, rows = needs(seats)
    last, after = int(sent.times[-1]), rows + 2
    # Before these came the readings were sparser, and so current for longer. No gap exceeded the window.
    current = max(int(seat.reader.patience(sent.times[[0, -1]])[-1]) for seat in seats)
    spans = [(first, last + max(reach, current))]
    if later := connection.scalars(_AFTER, {"sensor": sensor.id, "time": last, "rows": after}).all():
        spans.append((later[0], later[-1] + reach if len(later) == after else END))
    return spans


def between(connection: Connection, sensor: Sensor, first: int, last: int) -> dict[int, Tags]:
    return dict(connection.execute(_BETWEEN, {"sensor": sensor.id, "first": first, "last": last}).all())


def load(connection: Connection, sensor: Sensor, seats: Sequence[Seat], time: int) -> Window:
    first = start(connection, sensor, time, needs(seats))
    return Window.of(tags_of(seats), between(connection, sensor, first, time))

"""Deleting old readings, for sensors that have a retention period."""

from sqlalchemy import Connection, delete, func, select

from softsense.core.series import DAY, HOUR
from softsense.db import Database
from softsense.db.tables import labs, readings, sensors
from softsense.services.sensors import state, windows
from softsense.services.sensors.options import SensorOptions
from softsense.services.sensors.state import Sensor
from softsense.services.times import now_ticks

STEP_ROWS = 2_000
STEPS = 20


def prune(db: Database) -> None:
    """A bounded amount of work in short transactions. Later calls do the rest."""
    limited = select(sensors.c.name, sensors.c.options, sensors.c.pruned_until)
    with db.read() as connection:
        rows = connection.execute(limited.where(sensors.c.pruned_until < now_ticks() - DAY - HOUR)).all()
    due = [name for name, options, until in rows if until < _horizon(SensorOptions(**options)) - HOUR]
    for _ in range(STEPS):
        if not due:
            return
        with state.editing(db, due[-1]) as (connection, sensor):
            if sensor.pruned_until is None or _step(connection, sensor, sensor.pruned_until):
                due.pop()


def _horizon(options: SensorOptions) -> int:
    return now_ticks() - round((options.retention_days or 0) * DAY)


def _step(connection: Connection, sensor: Sensor, after: int) -> bool:
    """Delete up to the window of the next lab. True once the horizon is reached."""
    horizon, back = _horizon(sensor.options), windows.needs(sensor.seats_and_fallback(connection))
    own, sampled = readings.c.sensor_id == sensor.id, labs.c.sampled_at
    onward = select(readings.c.time).where(own, readings.c.time > after).order_by(readings.c.time)
    many = connection.scalar(onward.offset(STEP_ROWS).limit(1))
    lab = connection.scalar(select(func.min(sampled)).where(labs.c.sensor_id == sensor.id, sampled > after))
    end = min(time for time in (horizon, many, lab) if time is not None)
    # The readings that are kept need their own past too.
    spared = min(windows.start(connection, sensor, time, back) for time in (horizon, lab) if time is not None)
    # From the lab before, since the last step spared a window that may no longer be needed.
    before = select(func.max(sampled)).where(labs.c.sensor_id == sensor.id, sampled <= after)
    since = connection.scalar(before) or windows.BEGINNING
    connection.execute(delete(readings).where(own, readings.c.time.between(since + 1, min(end, spared - 1))))
    sensor.pruned_until = end
    return bool(end == horizon)

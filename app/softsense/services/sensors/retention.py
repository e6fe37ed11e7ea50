"""Deleting old readings, for sensors that have a retention period."""

from sqlalchemy import Connection, delete, select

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
    horizon, back = _horizon(sensor.options), windows.needs(sensor.seats(connection))
    own = (readings.c.sensor_id == sensor.id) & (readings.c.time > after)
    many = connection.scalar(
        select(readings.c.time).where(own).order_by(readings.c.time).offset(STEP_ROWS).limit(1)
    )
    later = select(labs.c.sampled_at).where(labs.c.sensor_id == sensor.id, labs.c.sampled_at > after)
    lab = connection.scalar(later.order_by(labs.c.sampled_at).limit(1))
    end = min(time for time in (horizon, many, lab) if time is not None)
    # The readings that are kept need their own past too.
    spared = min(windows.start(connection, sensor, time, back) for time in (horizon, lab) if time is not None)
    connection.execute(delete(readings).where(own, readings.c.time <= end, readings.c.time < spared))
    sensor.pruned_until = end if end == lab else max(after, min(end, spared - 1))
    return bool(end == horizon or sensor.pruned_until == after)

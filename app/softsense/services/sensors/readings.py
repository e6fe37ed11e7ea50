"""Storing readings with their predictions. One transaction takes the readings of many requests."""

import math
from collections.abc import Iterator, MutableMapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlalchemy import Connection, bindparam, update

from softsense.core import status
from softsense.core.series import DAY, HOLD_SAMPLES
from softsense.core.status import Prediction
from softsense.db.tables import readings, sensors
from softsense.db.upsert import upsert
from softsense.services.predictions import Row, keys_for, number
from softsense.services.records import not_found
from softsense.services.sensors import feedback, state, windows
from softsense.services.sensors.labs import CLOCK_SLACK
from softsense.services.sensors.options import plant_names
from softsense.services.sensors.state import Seat, Sensor
from softsense.services.sensors.windows import Spans, Tags, Window
from softsense.services.times import now_ticks
from softsense.tables.names import folded

_BEAT = update(sensors).where(sensors.c.id == bindparam("sensor"))

Tails = MutableMapping[str, tuple[str, Window]]
"""By sensor id: its stamp, and its last readings as they were then."""


@dataclass(frozen=True)
class Delivery:
    name: str
    rows: Sequence[Row]
    times: Sequence[int]


@dataclass(frozen=True)
class Receipt:
    model_id: str
    version: int
    predictions: dict[int, Prediction]
    """By time."""
    changed_bias: bool


def store(connection: Connection, deliveries: Sequence[Delivery], tails: Tails) -> list[Receipt | Exception]:
    found = state.find(connection, list({delivery.name for delivery in deliveries}), lock=True)
    batch = _Batch(connection, tails)
    answers: list[Receipt | Exception] = [
        batch.take(found[delivery.name], delivery)
        if delivery.name in found
        else not_found(sensors, delivery.name)
        for delivery in deliveries
    ]
    batch.flush()
    if found:
        beats = [
            {"sensor": sensor.id, "pulse": sensor.pulse, "stamp": sensor.stamp} for sensor in found.values()
        ]
        connection.execute(_BEAT, beats)
    return answers


class _Batch:
    def __init__(self, connection: Connection, tails: Tails) -> None:
        self._connection, self._tails = connection, tails
        self._unwritten: list[dict[str, Any]] = []

    def take(self, sensor: Sensor, delivery: Delivery) -> Receipt:
        seats = sensor.seats(self._connection)
        sent: dict[int, Tags] = {}
        for time, tags in zip(delivery.times, _mapped(sensor, seats, delivery.rows), strict=True):
            sent.setdefault(time, {}).update(tags)
        served: dict[int, Prediction] = {}
        before = sensor.tracks["champion"]["tracker"]
        spans: list[tuple[int, int]] = []
        tail = None
        for times in _pieces(sorted(sent), sensor, seats):
            window, rows = self._window(sensor, seats, {time: sent[time] for time in times})
            served |= self._serve(sensor, seats, times, window, rows)
            sensor.restamp()
            if sensor.pulse.last_reading is None or times[-1] >= sensor.pulse.last_reading:
                sensor.pulse.last_reading, tail = times[-1], window
            if times[0] <= max(
                sensor.last_lab or windows.BEGINNING, sensor.pruned_until or windows.BEGINNING
            ):
                self.flush()
                spans += windows.influence(self._connection, sensor, seats, window, times[0])
        if spans:
            self._settle(sensor, seats, spans)
        if tail is not None:
            self._tails[sensor.id] = sensor.stamp, tail.trimmed(seats)
        return Receipt(
            sensor.model_id, sensor.version, served, sensor.tracks["champion"]["tracker"] != before
        )

    def flush(self) -> None:
        if self._unwritten:
            self._connection.execute(upsert(self._connection, readings), self._unwritten)
            self._unwritten = []

    def _serve(
        self, sensor: Sensor, seats: Sequence[Seat], times: list[int], window: Window, rows: dict[int, Tags]
    ) -> dict[int, Prediction]:
        places = np.searchsorted(window.times, times)
        champion, *others = [seat.reader.predict(*window.for_seat(seat), places) for seat in seats]
        standings = [sensor.standing(seat) for seat in seats]
        features = seats[0].reader.model.features
        long_stop, now = max(DAY, HOLD_SAMPLES * features.step * features.timed), now_ticks()
        for place, (time, prediction) in enumerate(zip(times, champion, strict=True)):
            if time > now + CLOCK_SLACK:
                status.attach(prediction, status.FUTURE)
            else:
                sensor.pulse.advance(time, prediction, long_stop)
            standings[0].serve(prediction, time)
            record: dict[str, Any] = {**prediction, "version": sensor.version}
            for standing, shadow in zip(standings[1:], others, strict=True):
                standing.serve(shadow[place], time)
                record["challenger"] = shadow[place]["value"]
            self._unwritten.append(
                {
                    "sensor_id": sensor.id,
                    "time": time,
                    "value": record["value"],
                    "tags": rows[time],
                    "served": record,
                }
            )
        return dict(zip(times, champion, strict=True))

    def _window(
        self, sensor: Sensor, seats: Sequence[Seat], sent: dict[int, Tags]
    ) -> tuple[Window, dict[int, Tags]]:
        """The readings up to the last one sent, and the rows to store."""
        first, last = min(sent), max(sent)
        stamp, tail = self._tails.get(sensor.id, (None, None))
        if tail is not None and stamp == sensor.stamp and first > tail.times[-1]:
            rows = {time: _usable(tags) for time, tags in sent.items()}
            return tail.extended(rows), rows
        self.flush()
        start = windows.start(self._connection, sensor, first, windows.needs(seats))
        rows = windows.between(self._connection, sensor, start, last)
        rows |= {time: _usable(rows.get(time, {}) | tags) for time, tags in sent.items()}
        return Window.of(windows.tags_of(seats), rows), rows

    def _settle(self, sensor: Sensor, seats: Sequence[Seat], spans: Spans) -> None:
        """A late reading may change what a lab is compared with, or lie where old readings have been deleted."""
        feedback.after_readings(self._connection, sensor, seats, spans)
        if sensor.pruned_until is not None:
            sensor.pruned_until = min(sensor.pruned_until, min(spans)[0] - 1)
        state.save(self._connection, sensor)


def _pieces(times: list[int], sensor: Sensor, seats: Sequence[Seat]) -> Iterator[list[int]]:
    """Late rows that lie far apart are taken one by one, so that the readings between them are not loaded."""
    reach, newest, start = windows.needs(seats)[0], sensor.pulse.last_reading or windows.BEGINNING, 0
    for end in range(1, len(times) + 1):
        if end == len(times) or (times[end - 1] < newest and times[end] - times[end - 1] > reach):
            yield times[start:end]
            start = end


def _mapped(sensor: Sensor, seats: Sequence[Seat], rows: Sequence[Row]) -> Iterator[Tags]:
    """Each row's numbers, with the inputs under the model's names and in its units. NaN erases a stored value."""
    options, groups = sensor.options, [seat.tags for seat in seats]
    # No other spelling of an input is kept, and a replaced instrument may go on sending under the old name.
    reserved = {folded(tag) for tags in groups for tag in tags}
    if spare := [tag for tag in options.tag_map if folded(tag) not in reserved]:
        groups.append(spare)
        reserved.update(map(folded, spare))
    # Each model finds its own tags, so that a challenger's spelling takes none from the champion.
    lookups = [(tags, mapped := options.mapped(tags), plant_names(tags, mapped)) for tags in groups]
    for row in rows:
        values = {key: number(value) for key, value in row.items() if folded(key) not in reserved}
        for tags, mapped, names in lookups:
            for tag, key in zip(tags, keys_for(names, [row]), strict=True):
                if key is not None:
                    source, value = mapped.get(tag), number(row[key])
                    values[tag] = value * source.scale + source.offset if source else value
        yield values


def _usable(tags: Tags) -> Tags:
    return {tag: value for tag, value in tags.items() if math.isfinite(value)}

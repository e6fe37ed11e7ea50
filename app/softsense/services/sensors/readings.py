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
from softsense.services.predictions import Row
from softsense.services.records import not_found
from softsense.services.sensors import feedback, state, windows
from softsense.services.sensors.labs import CLOCK_SLACK
from softsense.services.sensors.state import Seat, Sensor
from softsense.services.sensors.tag_reader import TagReader
from softsense.services.sensors.windows import Spans, Tags, Window
from softsense.services.times import now_ticks

_BEAT = update(sensors).where(sensors.c.id == bindparam("sensor"))

_STAMPS = state.LOCKED.with_only_columns(sensors.c.name, sensors.c.stamp)


@dataclass(frozen=True)
class Stream:
    """A sensor, with all that follows from its row."""

    sensor: Sensor
    seats: list[Seat]
    tags: TagReader


Tails = MutableMapping[str, tuple[Stream, Window]]
"""By name: a sensor as this process last left it, and its last readings. They hold while its stamp is the same."""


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
    batch = _Batch(connection, tails, {delivery.name for delivery in deliveries})
    answers = list(map(batch.take, deliveries))
    batch.close()
    return answers


class _Batch:
    def __init__(self, connection: Connection, tails: Tails, names: set[str]) -> None:
        self._connection, self._tails = connection, tails
        self._unwritten: list[dict[str, Any]] = []
        self._streams: dict[str, Stream] = {}
        self._windows: dict[str, Window] = {}
        changed = []
        for name, stamp in connection.execute(_STAMPS, {"names": list(names)}):
            # Taken out while they are worked on, so that a failure leaves nothing half changed.
            if (kept := tails.pop(name, None)) and kept[0].sensor.stamp == stamp:
                self._streams[name], self._windows[name] = kept
            else:
                changed.append(name)
        for name, sensor in state.find(connection, changed, lock=False).items() if changed else ():
            seats = sensor.seats(connection)
            self._streams[name] = Stream(sensor, seats, TagReader(sensor.options, seats))

    def take(self, delivery: Delivery) -> Receipt | Exception:
        if (stream := self._streams.get(delivery.name)) is None:
            return not_found(sensors, delivery.name)
        sensor, seats = stream.sensor, stream.seats
        sent: dict[int, Tags] = {}
        for time, row in zip(delivery.times, delivery.rows, strict=True):
            sent.setdefault(time, {}).update(stream.tags.read(row))
        served: dict[int, Prediction] = {}
        before = sensor.tracks["champion"]["tracker"]
        spans: list[tuple[int, int]] = []
        for times in _pieces(sorted(sent), sensor, seats):
            window, rows = self._window(sensor, seats, {time: sent[time] for time in times})
            served |= self._serve(sensor, seats, times, window, rows)
            sensor.restamp()
            if sensor.pulse.last_reading is None or times[-1] >= sensor.pulse.last_reading:
                sensor.pulse.last_reading, self._windows[sensor.name] = times[-1], window.trimmed(seats)
            if times[0] <= max(
                sensor.last_lab or windows.BEGINNING, sensor.pruned_until or windows.BEGINNING
            ):
                self._flush()
                spans += windows.influence(self._connection, sensor, seats, window, times[0])
        if spans:
            self._settle(sensor, seats, spans)
        return Receipt(
            sensor.model_id, sensor.version, served, sensor.tracks["champion"]["tracker"] != before
        )

    def close(self) -> None:
        self._flush()
        if found := [stream.sensor for stream in self._streams.values()]:
            self._connection.execute(
                _BEAT, [{"sensor": s.id, "pulse": s.pulse, "stamp": s.stamp} for s in found]
            )
        self._tails.update({name: (self._streams[name], window) for name, window in self._windows.items()})

    def _flush(self) -> None:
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
        tail = self._windows.pop(sensor.name, None)
        if tail is not None and first > tail.times[-1]:
            rows = {time: _usable(tags) for time, tags in sent.items()}
            return tail.extended(rows), rows
        self._flush()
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


def _usable(tags: Tags) -> Tags:
    return {tag: value for tag, value in tags.items() if math.isfinite(value)}

"""Keeping each model's bias equal to what the ledger gives, by going over it again from the first change."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from sqlalchemy import Connection, RowMapping, bindparam, func, select, update

from softsense.core.sensor.bias import Tracker
from softsense.core.sensor.ledger import Action, Comparand, Ledger
from softsense.db.tables import labs
from softsense.services.sensors import windows
from softsense.services.sensors.state import Seat, Sensor
from softsense.services.sensors.windows import ALWAYS, BEGINNING, Spans

# A model that joins a sensor is back-tested on this many of its labs.
BACK_TEST_LABS = 200

_OWN = labs.c.sensor_id == bindparam("sensor")
_BEFORE = select(func.max(labs.c.sampled_at)).where(_OWN, labs.c.sampled_at < bindparam("first"))
_FROM_THE_ONE_BEFORE = select(labs).where(
    _OWN, labs.c.sampled_at >= func.coalesce(_BEFORE.scalar_subquery(), BEGINNING)
)
_UPDATE = update(labs).where(_OWN, labs.c.sample_id == bindparam("sample"))


def back_test(connection: Connection, sensor: Sensor, seat: Seat) -> None:
    """Start a model's bias from its own errors on recent labs."""
    newest_first = select(labs.c.sampled_at).where(_OWN).order_by(labs.c.sampled_at.desc())
    left_out = connection.scalar(newest_first.offset(BACK_TEST_LABS).limit(1), {"sensor": sensor.id})
    sensor.tracks[seat.role] = {"since": BEGINNING if left_out is None else left_out + 1}
    revise(connection, sensor, [seat], BEGINNING, afresh=ALWAYS)


def after_readings(connection: Connection, sensor: Sensor, seats: Sequence[Seat], spans: Spans) -> None:
    """Readings that come after a lab may change what it is compared with."""
    touched = labs.c.sampled_at.between(min(spans)[0], max(last for _, last in spans))
    first = connection.scalar(select(func.min(labs.c.sampled_at)).where(_OWN, touched), {"sensor": sensor.id})
    if first is not None:
        revise(connection, sensor, seats, first, spans)


def revise(
    connection: Connection, sensor: Sensor, seats: Sequence[Seat], first: int, afresh: Spans = ()
) -> None:
    """After a change to labs, actions or readings from `first` on. The caller saves the sensor.

    New labs, and those sampled in the spans `afresh`, are compared with the stored readings.
    """
    actions = [Action(**action) for action in sensor.actions]
    for seat in seats:
        track = sensor.tracks[seat.role]
        start = max(first, track["since"])
        rows = connection.execute(_FROM_THE_ONE_BEFORE, {"sensor": sensor.id, "first": start}).mappings()
        ordered = sorted(rows, key=lambda lab: (lab["sampled_at"], lab["sample_id"]))
        tracker, after = Tracker.start(seat.tuning, seat.reader.upkeep.gain), None
        for lab in ordered:
            if track["since"] <= lab["sampled_at"] < start:
                tracker, after = Tracker(**lab[seat.role]["tracker"]), lab["sampled_at"]
        ledger = Ledger(tracker, after, seat.tuning, actions, seat.model_id)
        entries = [
            {
                "sensor": sensor.id,
                "sample": lab["sample_id"],
                seat.role: _enter(connection, sensor, seat, ledger, lab, afresh),
            }
            for lab in ordered
            if lab["sampled_at"] >= start
        ]
        if entries:
            connection.execute(_UPDATE, entries)
        track["tracker"] = asdict(ledger.close())


def _enter(
    connection: Connection, sensor: Sensor, seat: Seat, ledger: Ledger, lab: RowMapping, afresh: Spans
) -> dict[str, Any]:
    time = lab["sampled_at"]
    if lab[seat.role] is None or any(first <= time <= last for first, last in afresh):
        window = windows.load(connection, sensor, [seat], time)
        prediction = seat.reader.predict_at(window.times, window.values, time)
        comparand = Comparand.of(prediction, seat.tuning.target_deviation)
    else:
        comparand = Comparand(**lab[seat.role]["comparand"])
    outcome = ledger.enter(time, lab["value"], comparand)
    return {"comparand": vars(comparand), "outcome": vars(outcome), "tracker": asdict(ledger.tracker)}

"""A file of lab results, entered into a sensor's ledger."""

from collections import Counter

import numpy as np
from pydantic import BaseModel, Field

from softsense.core import lab_column
from softsense.db import Database
from softsense.errors import Invalid, TooLarge
from softsense.services.sensors import changes, labs, state
from softsense.services.sensors.labs import LabResult
from softsense.services.sensors.options import MAX_NUMBER
from softsense.services.times import moment, ticks
from softsense.tables import Column, Note, ReadOptions, Table, read_table
from softsense.tables.names import find_name
from softsense.tables.vocabulary import units_differ

MAX_LABS = 20_000
# Readings wait while labs are compared, so a file goes in by parts.
PART = 25


class LabFileAnswer(BaseModel):
    column: str
    labs: int
    already_known: int = Field(description="The sensor had these under another `sample_id`.")
    accepted: int
    bias: float
    notes: list[Note] = Field(description="How the file was read.")


def enter(
    db: Database, name: str, data: bytes, column: str | None, options: ReadOptions, by: str | None
) -> LabFileAnswer:
    """A lab's id is its sample time, so that a file sent again adds nothing and a changed value corrects it."""
    with db.read() as connection:
        sensor = state.load(connection, name)
        target = sensor.seats(connection)[0].reader.model.target
    table = read_table(data, options)
    chosen = _column(table, column, target.name)
    if units_differ(chosen.unit, target.unit):
        raise Invalid(
            f"{chosen.name!r} is in {chosen.unit}, and the sensor in {target.unit}. Convert it first."
        )
    results = _results(table, chosen)
    ids, known, accepted = {result.sample_id for result in results}, 0, 0
    for first in range(0, len(results), PART):
        part = results[first : first + PART]
        with state.editing(db, name) as (connection, sensor):
            stored = labs.between(connection, sensor, ticks(part[0].sampled_at), ticks(part[-1].sampled_at))
            entered = {(lab.sampled_at, lab.value) for lab in stored if lab.sample_id not in ids}
            new = [result for result in part if (result.sampled_at, result.value) not in entered]
            known += len(part) - len(new)
            accepted += sum(lab.accepted for lab in labs.store(connection, sensor, new, by)) if new else 0
    with state.editing(db, name) as (connection, sensor):
        changes.log(connection, sensor, by, "lab_file", column=chosen.name, labs=len(results))
        bias = sensor.standing(sensor.seats(connection)[0]).bias
    notes = [note for note in table.notes if note.column in (None, chosen.name)]
    return LabFileAnswer(
        column=chosen.name, labs=len(results), already_known=known, accepted=accepted, bias=bias, notes=notes
    )


def _column(table: Table, wanted: str | None, target: str) -> Column:
    names = [column.name for column in table.columns]
    role = "column" if wanted else "sensor's target"
    return table.columns[
        names.index(find_name(wanted or target, names, role, "in the file; name one in `column`"))
    ]


def _results(table: Table, column: Column) -> list[LabResult]:
    clock = table.times if column.times is None else column.times
    if clock is None:
        raise Invalid("The file has no sample times. Name their column in `time_column`.")
    known = np.flatnonzero(np.abs(column.values) <= MAX_NUMBER)
    if not len(known):
        raise Invalid(f"{column.name!r} holds no results.")
    times, values = clock[known].astype("datetime64[us]").view(np.int64), column.values[known]
    if lab_column.looks_held(values) or lab_column.looks_drawn(times, values):
        raise Invalid(
            f"{column.name!r} looks like a historian's trend, with values filled in between the samples. "
            "Export the samples themselves, with their sample times."
        )
    if len(known) > MAX_LABS:
        raise TooLarge(
            f"The file has {len(known):,} results, and the limit is {MAX_LABS:,}. Send it in parts."
        )
    labs.check_not_future(moment(times[-1]))
    results, repeats = [], Counter[int]()
    for time, value in zip(times.tolist(), values.tolist(), strict=True):
        repeats[time] += 1
        sample_id = f"{moment(time):%Y%m%dT%H%M%SZ}" + (f"-{repeats[time]}" if repeats[time] > 1 else "")
        results.append(LabResult(sample_id=sample_id, sampled_at=moment(time), value=value))
    return results

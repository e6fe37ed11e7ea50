"""New datasets that hold a job's original rows, and after them a sensor's labs with the readings before each.

The readings are sampled as the original rows were, so that a delay means the same in both.
"""

import numpy as np
from sqlalchemy import select

from softsense.core.arrays import Vector
from softsense.core.series import Series, Ticks
from softsense.db import Database
from softsense.db.tables import labs
from softsense.errors import Conflict
from softsense.services import columns, datasets, inputs, targets
from softsense.services.job_request import JobRequest
from softsense.services.joining import store_merged
from softsense.services.sensors import windows
from softsense.services.sensors.state import Sensor
from softsense.services.sensors.windows import BEGINNING, Window
from softsense.tables import Column, Note, Table

# How many samples before each lab are kept for the search for delays.
PAST_SAMPLES = 400
# A tag that the plant sent for fewer of the labs is left out, or those labs would be.
MIN_SHARE = 0.8


def gather(db: Database, sensor: Sensor, origin: JobRequest) -> JobRequest:
    """The original job, on the new datasets."""
    dataset = datasets.get(db, origin.dataset_id)
    target = targets.load(db, dataset, origin)
    chosen = inputs.resolve(dataset, target.column.name, origin)
    needed = set(chosen.computed_from)
    tags = [tag for tag in dict.fromkeys([*chosen.tags, *sorted(needed)]) if tag != target.column.name]
    window, results = _since(db, sensor, tags, in_order=dataset.time is not None or origin.sequence)
    at_labs = window.values[:, ~np.isnan(results)]
    sent = {
        tag: values
        for tag, values, share in zip(tags, window.values, np.isfinite(at_labs).mean(axis=1), strict=True)
        if share >= MIN_SHARE or tag in needed
    }
    name, lab_id = f"{dataset.name} + {sensor.name}"[:200], None
    notes = [
        Note("gathered", None, f"{dataset.name} ({dataset.id}), with what the sensor {sensor.name} stored.")
    ]
    described = {column.name: column for column in (*dataset.columns, target.column)}
    labels = {tag: (column.unit, column.description) for tag, column in described.items()}
    lab, old = target.column.name, dict(columns.each_series(db, dataset, sent))
    if dataset.time:
        samples = [_known(target.moments, target.actual), _known(window.times, results)]
        lab_id = store_merged(db, [(lab, labels[lab], samples)], True, f"{name} (labs)", notes).id
        pieces = ((tag, labels[tag], [old[tag], Series(window.times, sent[tag], 0)]) for tag in sent)
        joined = store_merged(db, pieces, all(described[tag].clock is None for tag in sent), name, notes)
    else:
        actual = np.full(dataset.rows, np.nan)
        actual[target.rows] = target.actual
        stacked = {tag: np.r_[old[tag].values, sent[tag]] for tag in sent} | {lab: np.r_[actual, results]}
        table = Table([Column(tag, values, *labels[tag]) for tag, values in stacked.items()], None, notes)
        joined = datasets.store(db, table, name=name)
    known = {*sent, *origin.formulas}
    return origin.model_copy(
        update={
            "dataset_id": joined.id,
            "lab_dataset_id": lab_id,
            "target": lab,
            "target_kind": "samples",
            "inputs": origin.inputs and [*(tag for tag in chosen.tags if tag in sent), *origin.formulas],
            "gain_signs": {tag: sign for tag, sign in chosen.gain_signs.items() if tag in known},
            "lab_every": 1,
            # The newest labs are the test rows, and the model is retrained in order to learn them.
            "refit": True,
        }
    )


def _since(db: Database, sensor: Sensor, tags: list[str], in_order: bool) -> tuple[Window, Vector]:
    """Rows that lead up to each trustworthy lab, and the labs' results, with NaN in the other rows."""
    times, rows, results, after = [], [], [], BEGINNING
    with db.read() as connection:
        reader = sensor.seats(connection)[0].reader
        features = reader.model.features
        past = PAST_SAMPLES if in_order else 1
        own = select(labs).where(labs.c.sensor_id == sensor.id).order_by(labs.c.sampled_at)
        for lab in connection.execute(own).mappings().all():
            time, outcome = lab["sampled_at"], lab["champion"] and lab["champion"]["outcome"]
            voided = any(a["kind"] == "void" and a["time"] <= time <= a["end"] for a in sensor.actions)
            if voided or time == after or (outcome and (outcome["estimate"] is None or outcome["wild"])):
                continue
            reach = min(past * features.step * features.timed, time - after)
            first = windows.start(connection, sensor, time, (reach, 4 if features.timed else past))
            window = Window.of(tags, windows.between(connection, sensor, first, time))
            if not len(window.times):
                continue
            if features.timed:
                moments = time - features.step * np.arange(past)[::-1]
            else:
                moments = np.r_[window.times[-past:-1], time]
            # A row less than half a sample after the last lab would only repeat that lab's.
            moments = moments[(moments > after + features.step * features.timed // 2) | (moments == time)]
            places = np.searchsorted(window.times, moments, side="right") - 1
            current = (places >= 0) & (
                moments - window.times[places] <= reader.patience(window.times)[places]
            )
            if current[-1]:
                times.append(moments[current])
                rows.append(window.values[:, places[current]])
                results.append(np.where(times[-1] == time, lab["value"], np.nan))
                after = time
    if not times:
        raise Conflict(
            f"{sensor.name} has no accepted lab with readings before it, so there is nothing new to learn."
        )
    return Window(tags, np.concatenate(times), np.hstack(rows)), np.concatenate(results)


def _known(times: Ticks, values: Vector) -> Series:
    return Series(times[~np.isnan(values)], values[~np.isnan(values)], 0)

"""A model's predictions for every row of a stored dataset, as CSV, a block of rows at a time."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from softsense.core.arrays import Matrix
from softsense.core.features import History
from softsense.core.model import Model
from softsense.core.series import HOLD_SAMPLES, SECOND, Series, Ticks
from softsense.db import Database
from softsense.errors import Invalid
from softsense.services import chunks, columns, prediction_csv
from softsense.services.datasets import VALUES, Dataset
from softsense.tables.names import find_name
from softsense.tables.vocabulary import units_differ

MAX_BLOCK_ROWS = 1 << 15
BLOCK_CELLS = 1 << 22
# Each cell may give a reason, which takes far more memory than the cell, so a block is predicted in pieces.
PIECE_CELLS = 1 << 16


def score(db: Database, model: Model, dataset: Dataset) -> Iterator[bytes]:
    """An input that is missing or in another unit is refused by this call, before the first line."""
    tags, units = model.features.tags, {column.name: column.unit for column in dataset.columns}
    others = sorted(units.keys() - tags)
    found = [
        tag if tag in units else find_name(tag, others, "model's input", f"a column of {dataset.name}")
        for tag in tags
    ]
    for tag, name in zip(model.inputs, found, strict=True):
        if units_differ(tag.unit, units[name]):
            raise Invalid(
                f"{name!r} is in {units[name]} in {dataset.name}, and the model takes it in {tag.unit}. "
                "Export it in that unit."
            )
    return prediction_csv.lines(_pages(db, model, dataset, found))


def _pages(db: Database, model: Model, dataset: Dataset, names: list[str]) -> Iterator[prediction_csv.Page]:
    length = max(1, PIECE_CELLS // max(len(names), len(model.seen)))
    for past, times, values, history in _blocks(db, model, dataset, names):
        for rows in (slice(start, start + length) for start in range(past, len(times), length)):
            predictions = model.predict(values[:, rows], history and history.take(rows))
            yield predictions, times[rows] if dataset.time else None


def _blocks(
    db: Database, model: Model, dataset: Dataset, names: list[str]
) -> Iterator[tuple[int, Ticks, Matrix, History | None]]:
    """Runs of rows, each with the count of its first rows that are only there as the others' past."""
    features = model.features
    timed = features.timed and dataset.time is not None
    places = {column.name: place for place, column in enumerate(dataset.columns) if column.clock is not None}
    clocked = {name: _OwnClock(db, dataset, places[name]) for name in names if name in places}
    in_rows = [name for name in names if name not in clocked]
    first, length = 0, max(1, min(MAX_BLOCK_ROWS, BLOCK_CELLS // len(names)))
    for start in range(0, dataset.rows, length):
        span = range(first, min(start + length, dataset.rows))
        times = columns.row_times(db, dataset, span)
        own = {name: clock.during(times) for name, clock in clocked.items()}
        present = {name: series.values for name, series in columns.each_series(db, dataset, in_rows, span)}
        values = np.array([own[name].at(times) if name in own else present[name] for name in names])
        history = features.history(values, times if dataset.time else None)
        if history and timed:
            # As in training, a tag on its own clock stands for as long as the dataset says.
            held = {tag: own[name] for tag, name in zip(features.tags, names, strict=True) if name in own}
            history = replace(history, series={**history.series, **held})
        yield start - first, times, values, history
        if history and timed:
            oldest = times[-1] - (features.depth + HOLD_SAMPLES) * features.step
            first += max(0, int(np.searchsorted(times, oldest)) - 1)
        else:
            first = max(0, span.stop - features.depth)


class _OwnClock:
    """Reads a tag that has its own times, ever further forward."""

    def __init__(self, db: Database, dataset: Dataset, place: int) -> None:
        self._db, self._dataset_id, self._place = db, dataset.id, place
        self._column = dataset.columns[place]
        self._first = 0

    def during(self, moments: Ticks) -> Series:
        """The values that stand at any time from the first of these moments to the last."""
        column, length = self._column, 2 * len(moments)
        left = range(self._first, column.count + column.missing)
        with self._db.read() as connection:
            while True:
                times = chunks.read_array(
                    connection, self._dataset_id, f"times/{column.clock}", "<i8", left[:length]
                )
                if length >= len(left) or times[-1] > moments[-1]:
                    break
                length *= 2
            start, stop = np.searchsorted(times, moments[[0, -1]], side="right").tolist()
            start = max(0, start - 1)
            values = chunks.read_array(
                connection, self._dataset_id, f"values/{self._place}", VALUES, left[start:stop]
            )
        self._first += start
        return Series(times[start:stop], values, round((column.hold_seconds or 0) * SECOND))

"""Reading a stored dataset's values back: whole, as series in time, or as rows."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from softsense.core.series import SECOND, Series, Ticks, counted_times, hold_sampled
from softsense.db import Database
from softsense.services import chunks
from softsense.services.datasets import VALUES, Dataset
from softsense.services.times import moment

# A page of rows is cut short past this many cells.
PAGE_CELLS = 1_000_000


def row_times(db: Database, dataset: Dataset, span: range | None = None) -> Ticks:
    span = range(dataset.rows) if span is None else span
    if dataset.time is None:
        return counted_times(len(span)) + span.start * SECOND
    with db.read() as connection:
        return chunks.read_array(connection, dataset.id, "times", "<i8", span)


def each_series(
    db: Database, dataset: Dataset, names: Iterable[str], span: range | None = None
) -> Iterator[tuple[str, Series]]:
    """Tags on one clock share one array of times. `span` limits those that have one value a row."""
    places = {column.name: place for place, column in enumerate(dataset.columns)}
    span = range(dataset.rows) if span is None else span
    clocks: dict[int | None, tuple[Ticks, int]] = {}
    for name in names:
        column = dataset.columns[places[name]]
        rows = span if column.clock is None else range(column.count + column.missing)
        if column.clock is None and None not in clocks:
            clocks[None] = (times := row_times(db, dataset, span)), hold_sampled(times)
        with db.read() as connection:
            values = chunks.read_array(connection, dataset.id, f"values/{places[name]}", VALUES, rows)
            if column.clock not in clocks:
                clocks[column.clock] = (
                    chunks.read_array(connection, dataset.id, f"times/{column.clock}", "<i8", rows),
                    0,
                )
        times, hold = clocks[column.clock]
        yield (
            name,
            Series(times, values, round(column.hold_seconds * SECOND) if column.hold_seconds else hold),
        )


def series(db: Database, dataset: Dataset, name: str) -> Series:
    return next(each_series(db, dataset, [name]))[1]


def rows(db: Database, dataset: Dataset, offset: int, limit: int) -> dict[str, Any]:
    """Some rows in the shape of a prediction request. A missing value is NaN."""
    span = range(dataset.rows)[offset : offset + min(limit, PAGE_CELLS // len(dataset.columns))]
    times, names = row_times(db, dataset, span), [column.name for column in dataset.columns]
    values = [
        tag.values if column.clock is None else tag.at(times)
        for column, (_, tag) in zip(dataset.columns, each_series(db, dataset, names, span), strict=True)
    ]
    return {
        "rows": [dict(zip(names, row, strict=True)) for row in np.array(values).T.tolist()],
        "times": dataset.time and [moment(time) for time in times.tolist()],
    }

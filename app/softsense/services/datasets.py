"""Datasets: an uploaded file, kept as it came, and the columns read from it. They never change."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field
from pydantic_core import to_jsonable_python
from sqlalchemy import Connection, RowMapping, or_, select, update

from softsense.core.series import SECOND, hold_on_change
from softsense.db import Database
from softsense.db.tables import datasets, jobs
from softsense.errors import Conflict, NotFound
from softsense.services import chunks
from softsense.services.records import Page, find, new_id, page
from softsense.services.times import moment
from softsense.tables import Column, Note, ReadOptions, Table, read_table

VALUES, TIMES = "<f8", "<M8[us]"
READY = select(datasets.c.summary).where(datasets.c.state == "ready")


class ColumnSummary(BaseModel):
    name: str
    unit: str | None
    description: str | None
    count: int = Field(description="Its own usable values, before any holding.")
    missing: int
    min: float | None
    max: float | None
    mean: float | None
    clock: int | None = Field(
        default=None, description="Set if it has its own times; equal for tags that share them."
    )
    hold_seconds: float | None = Field(
        default=None, description="On its own clock: how long a value may stand."
    )


class Period(BaseModel):
    start: datetime
    end: datetime


class Dataset(BaseModel):
    id: str
    name: str
    rows: int
    time: Period | None
    time_column: str | None
    columns: list[ColumnSummary]
    notes: list[Note] = Field(description="How the file was read.")
    options: dict[str, Any] = Field(description="The options that it was read with.")
    file_name: str
    file_bytes: int = Field(description="0 for a joined dataset, which has no file of its own.")
    created_at: datetime


def create(db: Database, data: bytes, *, name: str, file_name: str, options: ReadOptions) -> Dataset:
    dataset_id = new_id()
    with chunks.writing(db, dataset_id, {"file": memoryview(data)}) as finish:
        dataset, blobs = _contents(dataset_id, read_table(data, options), name, {})
        dataset.options, dataset.file_name, dataset.file_bytes = (
            to_jsonable_python(options),
            file_name,
            len(data),
        )
        finish(dataset.model_dump(mode="json"), blobs)
    return dataset


def store(db: Database, table: Table, *, name: str, holds: Mapping[str, float] | None = None) -> Dataset:
    """A dataset with no file. `holds` gives `hold_seconds` for tags that were not stored on change."""
    dataset, blobs = _contents(new_id(), table, name, holds or {})
    chunks.store(db, dataset.id, dataset.model_dump(mode="json"), blobs)
    return dataset


def _contents(
    dataset_id: str, table: Table, name: str, holds: Mapping[str, float]
) -> tuple[Dataset, chunks.Blobs]:
    arrays: dict[str, NDArray[Any]] = {}
    clocks: dict[int, int] = {}
    summaries = []
    for place, column in enumerate(table.columns):
        arrays[f"values/{place}"] = np.asarray(column.values, VALUES)
        summaries.append(summary := _summarise(column))
        if column.times is not None:
            summary.clock = clocks.setdefault(id(column.times), len(clocks))
            times = arrays.setdefault(f"times/{summary.clock}", np.asarray(column.times, TIMES))
            summary.hold_seconds = holds.get(column.name) or hold_on_change(times.view(np.int64)) / SECOND
    period = None
    if table.times is not None:
        arrays["times"] = np.asarray(table.times, TIMES)
        first, last = arrays["times"].view(np.int64)[[0, -1]]
        period = Period(start=moment(first), end=moment(last))
    dataset = Dataset(
        id=dataset_id,
        name=name,
        rows=len(table.columns[0].values if table.times is None else table.times),
        time=period,
        time_column=table.time_column,
        columns=summaries,
        notes=table.notes,
        options={},
        file_name="",
        file_bytes=0,
        created_at=datetime.now(UTC),
    )
    return dataset, {key: np.ascontiguousarray(array).view(np.uint8).data for key, array in arrays.items()}


def get(db: Database, dataset_id: str) -> Dataset:
    with db.read() as connection:
        return _view(find(connection, datasets, READY, dataset_id))


def hold(connection: Connection, dataset_id: str) -> None:
    """Keep the dataset from being deleted until this transaction ends."""
    find(connection, datasets, READY.with_only_columns(datasets.c.id).with_for_update(), dataset_id)


def list_all(db: Database, cursor: str | None, limit: int) -> Page[Dataset]:
    return page(db, datasets, READY.add_columns(datasets.c.id), _view, cursor, limit)


def delete(db: Database, dataset_id: str) -> None:
    with db.write() as connection:
        hold(connection, dataset_id)
        active = select(jobs.c.id, jobs.c.status).where(jobs.c.status.in_(["queued", "running"]))
        needs = or_(jobs.c.dataset_id == dataset_id, jobs.c.lab_dataset_id == dataset_id)
        if job := connection.execute(active.where(needs).order_by(jobs.c.id)).first():
            raise Conflict(
                f"Job {job.id} is {job.status} and needs this dataset. Wait for it to end, or cancel it."
            )
        connection.execute(update(datasets).where(datasets.c.id == dataset_id).values(state="deleted"))


def file(db: Database, dataset: Dataset) -> Iterator[bytes]:
    if not dataset.file_bytes:
        raise NotFound("A joined dataset has no file of its own. Use the datasets that it was made from.")
    return chunks.stream(db, dataset.id, "file", dataset.file_bytes)


def _view(row: RowMapping) -> Dataset:
    return Dataset.model_validate(row["summary"])


def _summarise(column: Column) -> ColumnSummary:
    gaps = np.isnan(column.values)
    usable = column.values[~gaps] if gaps.any() else column.values
    count = len(usable)
    low, high, mean = (usable.min(), usable.max(), (usable / count).sum()) if count else (None, None, None)
    missing = len(column.values) - count
    return ColumnSummary(
        name=column.name,
        unit=column.unit,
        description=column.description,
        count=count,
        missing=missing,
        min=low,
        max=high,
        mean=mean,
    )

"""Datasets: an uploaded file, kept as it came, and the columns read from it. They never change."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

import numpy as np
from pydantic import BaseModel, Field
from sqlalchemy import Connection, RowMapping, select, update

from softsense.core.arrays import Vector
from softsense.db import Database
from softsense.db.tables import datasets, jobs
from softsense.errors import Conflict
from softsense.services import chunks
from softsense.services.records import Page, find, new_id, page
from softsense.tables import Column, Note, ReadOptions, read_table

VALUES, TIMES = "<f8", "<M8[us]"
# A page of rows is cut short past this many cells.
PAGE_CELLS = 1_000_000
READY = select(datasets.c.summary).where(datasets.c.state == "ready")


class ColumnSummary(BaseModel):
    name: str
    unit: str | None
    count: int = Field(description="Usable values.")
    missing: int
    min: float | None
    max: float | None
    mean: float | None


class Period(BaseModel):
    start: datetime
    end: datetime


class Dataset(BaseModel):
    id: str
    name: str
    rows: int
    time: Period | None
    columns: list[ColumnSummary]
    notes: list[Note] = Field(description="How the file was read.")
    file_name: str
    file_bytes: int
    created_at: datetime


def create(db: Database, data: bytes, *, name: str, file_name: str, options: ReadOptions) -> Dataset:
    table = read_table(data, options)
    arrays = {f"values/{place}": np.asarray(c.values, VALUES) for place, c in enumerate(table.columns)}
    period = None
    if table.times is not None:
        arrays["times"] = np.asarray(table.times, TIMES)
        period = Period(start=_moment(table.times[0]), end=_moment(table.times[-1]))
    dataset = Dataset(
        id=new_id(),
        name=name,
        rows=len(table.columns[0].values),
        time=period,
        columns=[_summarise(column) for column in table.columns],
        notes=table.notes,
        file_name=file_name,
        file_bytes=len(data),
        created_at=datetime.now(UTC),
    )
    blobs = {key: np.ascontiguousarray(array).view(np.uint8).data for key, array in arrays.items()}
    chunks.store(db, dataset.id, dataset.model_dump(mode="json"), {"file": memoryview(data)} | blobs)
    return dataset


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
        if job := connection.execute(
            active.where(jobs.c.dataset_id == dataset_id).order_by(jobs.c.id)
        ).first():
            raise Conflict(
                f"Job {job.id} is {job.status} and needs this dataset. Wait for it to end, or cancel it."
            )
        connection.execute(update(datasets).where(datasets.c.id == dataset_id).values(state="deleted"))


def file(db: Database, dataset: Dataset) -> Iterator[bytes]:
    return chunks.stream(db, dataset.id, "file", dataset.file_bytes)


def columns(
    db: Database, dataset: Dataset, names: Sequence[str], rows: range | None = None
) -> dict[str, Vector]:
    places = {column.name: place for place, column in enumerate(dataset.columns)}
    rows = range(dataset.rows) if rows is None else rows
    with db.read() as connection:
        return {
            name: chunks.read_array(connection, dataset.id, f"values/{places[name]}", VALUES, rows)
            for name in names
        }


def rows(db: Database, dataset: Dataset, offset: int, limit: int) -> dict[str, Any]:
    """Some rows in the shape of a prediction request. A missing value is NaN."""
    span = range(dataset.rows)[offset : offset + min(limit, PAGE_CELLS // len(dataset.columns))]
    values = columns(db, dataset, [column.name for column in dataset.columns], span)
    records = [dict(zip(values, row, strict=True)) for row in np.array(list(values.values())).T.tolist()]
    if dataset.time is None:
        return {"rows": records, "times": None}
    with db.read() as connection:
        times = chunks.read_array(connection, dataset.id, "times", TIMES, span)
    return {"rows": records, "times": [_moment(time) for time in times]}


def _view(row: RowMapping) -> Dataset:
    return Dataset.model_validate(row["summary"])


def _moment(time: np.datetime64) -> datetime:
    moment: datetime = time.astype(TIMES).item()
    return moment.replace(tzinfo=UTC)


def _summarise(column: Column) -> ColumnSummary:
    usable = column.values[~np.isnan(column.values)]
    count = len(usable)
    low, high, mean = (usable.min(), usable.max(), (usable / count).sum()) if count else (None, None, None)
    missing = len(column.values) - count
    return ColumnSummary(
        name=column.name, unit=column.unit, count=count, missing=missing, min=low, max=high, mean=mean
    )

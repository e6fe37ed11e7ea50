"""A dataset's bytes and arrays in the database, written and removed in short transactions."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from sqlalchemy import Connection, delete, insert, or_, select, tuple_, update

from softsense.db import OUTAGES, Database, now
from softsense.db.tables import chunks, datasets
from softsense.errors import Conflict
from softsense.services.records import not_found

PART_BYTES = 1 << 20
TRANSACTION_BYTES = 16 * PART_BYTES
ABANDONED_AFTER = timedelta(minutes=10)


Blobs = Mapping[str, memoryview]
Batch = list[dict[str, Any]]


def store(db: Database, dataset_id: str, summary: Any, blobs: Blobs) -> None:
    """Write a new dataset, which becomes visible only with the last transaction."""
    with writing(db, dataset_id, {}) as finish:
        finish(summary, blobs)


@contextmanager
def writing(db: Database, dataset_id: str, early: Blobs) -> Iterator[Callable[[Any, Blobs], None]]:
    """Gives a function that takes the summary and the other blobs, and makes the dataset visible.

    Writing mostly waits for the disk, so `early` is written in the background while the block makes the rest.
    """

    def finish(summary: Any, blobs: Blobs) -> None:
        for write in begun:
            write.result()
        for batch in _batches(blobs):
            _write(db, dataset_id, batch)
        _write(db, dataset_id, [], state="ready", summary=summary)

    with db.write() as connection:
        row = {"id": dataset_id, "state": "writing", "summary": {}, "touched_at": now(connection)}
        connection.execute(insert(datasets), row)
    with ThreadPoolExecutor(1) as pool:
        begun = [pool.submit(_write, db, dataset_id, batch) for batch in _batches(early)]
        try:
            yield finish
        except Exception:
            pool.shutdown(cancel_futures=True)
            # At once, since it may be what has filled the disk. Failing that, `purge` removes it later.
            with suppress(*OUTAGES):
                _remove(db, dataset_id)
            raise


def _batches(blobs: Blobs) -> Iterator[Batch]:
    batch: Batch = []
    size = 0
    for name, blob in blobs.items():
        for part, start in enumerate(range(0, len(blob), PART_BYTES)):
            if size >= TRANSACTION_BYTES:
                yield batch
                batch, size = [], 0
            data = blob[start : start + PART_BYTES]
            batch.append({"name": name, "part": part, "data": data})
            size += len(data)
    if batch:
        yield batch


def _write(db: Database, dataset_id: str, batch: Batch, **changes: Any) -> None:
    with db.write() as connection:
        ours = update(datasets).where(datasets.c.id == dataset_id, datasets.c.state == "writing")
        if not connection.execute(ours.values(touched_at=now(connection), **changes)).rowcount:
            raise Conflict("Storing the file stalled for so long that it was given up. Upload it again.")
        if batch:
            connection.execute(insert(chunks).values(dataset_id=dataset_id), batch)


def read(connection: Connection, dataset_id: str, name: str, start: int, stop: int) -> bytes:
    """Bytes start to stop of one blob."""
    first, last = start // PART_BYTES, (stop - 1) // PART_BYTES
    parts = connection.scalars(
        select(chunks.c.data)
        .where(chunks.c.dataset_id == dataset_id, chunks.c.name == name, chunks.c.part.between(first, last))
        .order_by(chunks.c.part)
    ).all()
    if len(parts) <= last - first:
        raise not_found(datasets, dataset_id)
    return b"".join(parts)[start - first * PART_BYTES : stop - first * PART_BYTES]


def read_array(
    connection: Connection, dataset_id: str, name: str, dtype: DTypeLike, rows: range
) -> NDArray[Any]:
    width = np.dtype(dtype).itemsize
    data = read(connection, dataset_id, name, rows.start * width, rows.stop * width) if rows else b""
    return np.frombuffer(data, dtype)


def stream(db: Database, dataset_id: str, name: str, size: int) -> Iterator[bytes]:
    """A whole blob, without holding a connection while a slow client reads."""
    for start in range(0, size, PART_BYTES):
        with db.read() as connection:
            part = read(connection, dataset_id, name, start, min(size, start + PART_BYTES))
        yield part


def purge(db: Database) -> None:
    """Remove deleted datasets, and those whose upload never finished."""
    with db.read() as connection:
        abandoned = (datasets.c.state == "writing") & (
            datasets.c.touched_at < now(connection) - ABANDONED_AFTER
        )
        doomed = connection.scalars(
            select(datasets.c.id).where(or_(datasets.c.state == "deleted", abandoned))
        ).all()
    for dataset_id in doomed:
        _remove(db, dataset_id)


def _remove(db: Database, dataset_id: str) -> None:
    key = tuple_(chunks.c.name, chunks.c.part)
    owned, itself = chunks.c.dataset_id == dataset_id, datasets.c.id == dataset_id
    some = select(chunks.c.name, chunks.c.part).where(owned).limit(64)
    while True:
        with db.write() as connection:
            # An upload that looked abandoned may have finished since.
            unseen = update(datasets).where(itself, datasets.c.state != "ready")
            if not connection.execute(unseen.values(state="deleted")).rowcount:
                return
            if not connection.execute(delete(chunks).where(owned, key.in_(some))).rowcount:
                connection.execute(delete(datasets).where(itself))
                return

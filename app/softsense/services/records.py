"""What every stored thing shares: an id, a look-up, and a place in a paged list."""

import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from sqlalchemy import Connection, RowMapping, Select, Table

from softsense.db import Database
from softsense.errors import NotFound

T = TypeVar("T")
Query = Select[*tuple[Any, ...]]


@dataclass(frozen=True)
class Page(Generic[T]):
    """Newest first. Pass `next` as the cursor to get the following page."""

    items: list[T]
    next: str | None


def new_id() -> str:
    """Ids sort by age, so that an id is also a cursor."""
    return f"{time.time_ns() // 1000:014x}{secrets.token_hex(5)}"


def find(connection: Connection, table: Table, query: Query, record_id: str) -> RowMapping:
    row = connection.execute(query.where(table.c.id == record_id)).mappings().first()
    if row is None:
        raise not_found(table, record_id)
    return row


def not_found(table: Table, record_id: str) -> NotFound:
    kind = table.name.removesuffix("s")
    return NotFound(
        f"There is no {kind} {record_id[:60]!r}. GET /api/v1/{table.name} lists those that exist."
    )


def page(
    db: Database, table: Table, query: Query, view: Callable[[RowMapping], T], cursor: str | None, limit: int
) -> Page[T]:
    if cursor:
        query = query.where(table.c.id < cursor)
    with db.read() as connection:
        rows = connection.execute(query.order_by(table.c.id.desc()).limit(limit + 1)).mappings().all()
    return Page([view(row) for row in rows[:limit]], rows[limit - 1]["id"] if len(rows) > limit else None)

"""A file is stored while it is read."""

import pytest
from sqlalchemy import func, select

from softsense.db import tables
from softsense.errors import Invalid
from softsense.services import chunks, datasets
from softsense.tables import ReadOptions


def test_a_refused_file_leaves_nothing_behind(db):
    with pytest.raises(Invalid, match="day_first"):
        datasets.create(db, b"time,a\n01/02/2026,1\n", name="a", file_name="a.csv", options=ReadOptions())
    assert datasets.list_all(db, None, 10).items == []
    chunks.purge(db)
    with db.read() as connection:
        for table in (tables.datasets, tables.chunks):
            assert connection.scalar(select(func.count()).select_from(table)) == 0

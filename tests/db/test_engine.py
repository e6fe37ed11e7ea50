from datetime import datetime, timedelta

import pytest
from sqlalchemy import insert, select
from sqlalchemy.exc import IntegrityError

from softsense.db.tables import chunks, datasets


def test_times_words_and_documents_come_back_the_same_on_both_databases(db):
    moment = datetime.fromisoformat("2026-03-01T08:00:00.000001+09:00")
    document = {"z": 0.1 + 0.2, "a": ["\0", 2**63 - 1, None]}
    with db.write() as connection:
        connection.execute(insert(datasets).values(id="a\0", state="", touched_at=moment, summary=document))
    with db.read() as connection:
        row = connection.execute(select(datasets).where(datasets.c.id == "a\0")).one()
    assert (row.touched_at, row.touched_at.utcoffset()) == (moment, timedelta(0))
    assert list(row.summary.items()) == list(document.items())


def test_foreign_keys_hold_after_an_upgrade(db):
    with pytest.raises(IntegrityError), db.write() as connection:
        connection.execute(insert(chunks).values(dataset_id="none", name="file", part=0, data=b""))

from contextlib import ExitStack
from datetime import datetime, timedelta

import pytest
from sqlalchemy import insert, select
from sqlalchemy.exc import IntegrityError

from softsense.db import OUTAGES, Database, upgrade
from softsense.db.tables import chunks, datasets
from softsense.errors import Conflict, Invalid
from softsense.services import keys
from softsense.settings import Settings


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


@pytest.mark.stack("postgres")
def test_writers_that_take_every_connection_do_not_keep_keys_from_being_read(db, settings):
    db = Database(settings.model_copy(update={"lease_seconds": 60}))
    with ExitStack() as writers:
        for _ in range(15):
            writers.enter_context(db.write())
        assert not keys.keyring(db).closed
    db.engine.dispose()


@pytest.mark.stack("postgres")
def test_a_server_that_has_become_read_only_counts_as_an_outage(db):
    with db.write() as connection:
        connection.exec_driver_sql("SET default_transaction_read_only = on")
    with pytest.raises(OUTAGES, match="read-only"):
        keys.create(db, "dcs", "plant")
    assert keys.create(db, "dcs", "plant")


@pytest.mark.stack("postgres")
def test_a_database_holds_any_name_or_is_refused_at_the_start(postgres):
    def encoded(encoding):
        url = postgres.new_database(f"{encoding} ENCODING '{encoding}' TEMPLATE template0")
        upgrade(db := Database(Settings(database_url=url.split()[0])))
        return db

    keys.create(db := encoded("sql_ascii"), "温度", "plant")
    assert [key.name for key in keys.list_all(db)] == ["温度"]
    with pytest.raises(Conflict, match="WIN1252"):
        encoded("win1252")


def test_a_password_that_would_be_taken_for_a_host_is_refused():
    with pytest.raises(Invalid, match="percent-encoded"):
        Database(Settings(database_url="postgresql://plant:a@hush@127.0.0.1/plant"))

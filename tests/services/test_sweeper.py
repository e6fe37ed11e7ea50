from datetime import UTC, datetime

from sqlalchemy import event, select, update

from softsense.db import tables
from softsense.queue import QUEUE, celery_app
from softsense.services import chunks, datasets
from softsense.services.sweeper import republish
from tests.harness import plant_csv

LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)


def change(db, table, **values):
    with db.write() as connection:
        connection.execute(update(table).values(values))


def test_a_lost_message_is_sent_again_but_a_long_wait_does_not_flood_the_broker(db, settings, queue, job):
    with celery_app(settings).connection_for_write() as connection:
        assert connection.default_channel.queue_purge(QUEUE) == 1
    for _ in range(3):
        change(db, tables.jobs, due_at=LONG_AGO)
        republish(db, queue)
        assert queue.length() == 1


def test_an_unfinished_upload_is_removed_only_once_it_is_old(db, dataset):
    def owners_after_purge():
        chunks.purge(db)
        with db.read() as connection:
            return set(connection.scalars(select(tables.chunks.c.dataset_id)))

    change(db, tables.datasets, state="writing")
    assert owners_after_purge() == {dataset.id}
    change(db, tables.datasets, state="ready", touched_at=LONG_AGO)
    assert owners_after_purge() == {dataset.id}
    change(db, tables.datasets, state="writing")
    assert owners_after_purge() == set()


def test_a_slow_upload_that_finishes_during_the_sweep_is_kept(db, dataset):
    change(db, tables.datasets, state="writing", touched_at=LONG_AGO)
    event.listen(db.engine, "checkin", lambda *_: change(db, tables.datasets, state="ready"), once=True)
    chunks.purge(db)
    assert b"".join(datasets.file(db, datasets.get(db, dataset.id))) == plant_csv()

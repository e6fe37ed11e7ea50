import multiprocessing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import inspect

from softsense.db import Database, upgrade
from softsense.db.tables import metadata
from softsense.errors import Conflict


def differences(db):
    with db.read() as connection:
        context = MigrationContext.configure(connection, opts={"compare_server_default": True})
        return compare_metadata(context, metadata)


def test_the_migrations_match_the_table_definitions(db):
    assert differences(db) == []
    # Alembic does not compare primary keys.
    for name, table in metadata.tables.items():
        assert inspect(db.engine).get_pk_constraint(name)["constrained_columns"] == table.primary_key.c.keys()


def test_processes_that_start_together_all_upgrade(settings):
    forking = multiprocessing.get_context("fork")
    together = forking.Barrier(4)

    def start():
        db = Database(settings)
        together.wait(60)
        upgrade(db)

    processes = [forking.Process(target=start, daemon=True) for _ in range(together.parties)]
    for process in processes:
        process.start()
    for process in processes:
        process.join(60)
    assert [process.exitcode for process in processes] == [0] * together.parties
    assert differences(Database(settings)) == []


def test_a_store_from_a_newer_release_is_refused_untouched(db, settings):
    with db.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
        connection.exec_driver_sql("DROP TABLE keys")
    db.engine.dispose()
    before = [file.read_bytes() for file in settings.data_dir.glob("*.db")]
    with pytest.raises(Conflict, match="newer release"):
        upgrade(db)
    assert "keys" not in inspect(db.engine).get_table_names()
    db.engine.dispose()
    assert [file.read_bytes() for file in settings.data_dir.glob("*.db")] == before

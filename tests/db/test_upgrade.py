import multiprocessing

from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import inspect

from softsense.db import Database, upgrade
from softsense.db.tables import metadata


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

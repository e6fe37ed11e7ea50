"""Bringing a database to this release's tables, safely when several processes start at once."""

from collections.abc import Iterator
from contextlib import contextmanager

from alembic import command
from alembic.config import Config
from filelock import FileLock
from sqlalchemy import Connection, func, select

from softsense.db.engine import Database

POSTGRES_LOCK = 0x50F75E45


def upgrade(db: Database) -> None:
    config = Config()
    config.set_main_option("script_location", "softsense_migrations:")
    with _sqlite_alone(db) if db.is_sqlite else _postgres_alone(db) as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "head")


@contextmanager
def _postgres_alone(db: Database) -> Iterator[Connection]:
    with db.write() as connection:
        connection.execute(select(func.pg_advisory_xact_lock(POSTGRES_LOCK)))
        yield connection


@contextmanager
def _sqlite_alone(db: Database) -> Iterator[Connection]:
    with FileLock(f"{db.engine.url.database}.lock"), db.engine.connect() as connection:
        # Neither setting can change inside a transaction. With keys on, rebuilding a table to alter it
        # would delete its child rows.
        cursor = connection.connection.cursor()
        # Uploads are stored several times faster in large pages. Only a new file takes the setting.
        cursor.execute("PRAGMA page_size = 32768")
        cursor.execute("PRAGMA journal_mode = WAL")
        cursor.execute("PRAGMA foreign_keys = OFF")
        try:
            with connection.execution_options(writes=True).begin():
                yield connection
        finally:
            cursor.execute("PRAGMA foreign_keys = ON")

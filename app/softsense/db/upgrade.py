"""Bringing a database to this release's tables, safely when several processes start at once."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from filelock import FileLock
from sqlalchemy import Connection, func, select

from softsense.db.engine import Database
from softsense.errors import Conflict

POSTGRES_LOCK = 0x50F75E45


def upgrade(db: Database) -> None:
    config = _config()
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    with FileLock(f"{db.engine.url.database}.lock") if db.is_sqlite else nullcontext():
        if (found := revision(db)) and found not in known:
            raise Conflict(
                f"The store was written by a newer release of Softsense (its tables are at revision {found[:40]}), "
                "and has been left as it is. Install that release."
            )
        with _sqlite_ready(db) if db.is_sqlite else _postgres_alone(db) as connection:
            config.attributes["connection"] = connection
            command.upgrade(config, "head")


def revision(db: Database) -> str | None:
    with db.read() as connection:
        return MigrationContext.configure(connection).get_current_revision()


def newest_revision() -> str | None:
    return ScriptDirectory.from_config(_config()).get_current_head()


def _config() -> Config:
    config = Config()
    config.set_main_option("script_location", "softsense_migrations:")
    return config


@contextmanager
def _postgres_alone(db: Database) -> Iterator[Connection]:
    with db.write() as connection:
        # Alembic works between its statements, on a busy machine for longer than a short lease.
        connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = '60s'")
        encoding = connection.scalar(select(func.current_setting("server_encoding")))
        # SQL_ASCII stores whatever bytes it is given.
        if encoding not in ("UTF8", "SQL_ASCII"):
            raise Conflict(
                f"The database's encoding is {encoding}, which cannot hold every name. "
                "Create one with ENCODING 'UTF8' TEMPLATE template0."
            )
        connection.execute(select(func.pg_advisory_xact_lock(POSTGRES_LOCK)))
        yield connection


@contextmanager
def _sqlite_ready(db: Database) -> Iterator[Connection]:
    with db.engine.connect() as connection:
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

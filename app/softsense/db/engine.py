"""Connections and transactions that behave the same on SQLite and Postgres."""

import errno
import sqlite3
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import SecretStr
from sqlalchemy import URL, Connection, Engine, create_engine, event, func, make_url, select
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import ArgumentError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout

from softsense.errors import Invalid
from softsense.settings import Settings

SQLITE_WAIT_SECONDS = 30
# The others end a connection that the network has lost, even if the server answers new ones.
POSTGRES_LIMITS = {
    "connect_timeout": 3,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "tcp_user_timeout": 30_000,
}
DISK_FULL = "53100"
# psycopg calls these internal errors: a server that has become read-only, and a writer that idled too long.
PASSING_STATES = ("25006", "25P03")
OUTAGES = (OperationalError, PoolTimeout)
"""What is raised when the database does not answer, or cannot write."""


class Database:
    def __init__(self, settings: Settings) -> None:
        url = _url(settings)
        self.is_sqlite = url.get_backend_name() == "sqlite"
        # A pool each, since writers wait for locks. Enough of them would keep keys and sensors from being read.
        self.engine, self._writer = _engine(url), _engine(url)
        self._writer.update_execution_options(writes=True)
        event.listen(self.engine, "engine_disposed", lambda _: self._writer.dispose())
        if not self.is_sqlite:
            # Here, so that a start on SQLite does not wait for psycopg to load.
            from softsense.db.silence import Lookout

            lookout = Lookout()
            for engine in (self.engine, self._writer):
                event.listen(engine, "do_connect", lookout.connect)
            event.listen(self._writer, "begin", partial(_limit_idling, settings.lease_seconds))
            event.listen(self._writer, "handle_error", _report_as_outage)

    @classmethod
    def in_file(cls, path: Path) -> "Database":
        url = URL.create("sqlite", database=str(path)).render_as_string()
        return cls(Settings.model_construct(database_url=SecretStr(url)))

    def snapshot(self) -> AbstractContextManager[Connection]:
        """For reading many tables as they were at one moment, which is how SQLite always reads."""
        steady = (
            self.engine
            if self.is_sqlite
            else self.engine.execution_options(isolation_level="REPEATABLE READ")
        )
        return steady.connect()

    def read(self) -> AbstractContextManager[Connection]:
        return self.engine.connect()

    def write(self) -> AbstractContextManager[Connection]:
        """A transaction that commits as its block ends. Keep it short: SQLite has one writer."""
        return self._writer.begin()


def now(connection: Connection) -> datetime:
    """The database's time, so that machines whose clocks differ agree on leases."""
    if connection.dialect.name == "sqlite":
        return datetime.now(UTC)
    moment: datetime = connection.execute(select(func.clock_timestamp())).scalar_one()
    return moment


def lacks_room(error: Exception) -> bool:
    """Whether a write, to the database or to a file, was refused by the disk."""
    cause = getattr(error, "orig", error)
    return (
        getattr(cause, "sqlstate", None) == DISK_FULL
        # SQLite reports a quota or a limit on a file's size as a failed write.
        or getattr(cause, "sqlite_errorcode", None) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE)
        or getattr(cause, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    )


def _url(settings: Settings) -> URL:
    if settings.database_url is None:
        return URL.create("sqlite", database=str(settings.data_file("softsense.db")))
    try:
        url = make_url(settings.database_url.get_secret_value())
        # A bare @ in a password would leave the rest of it in the host, which errors quote.
        if url.get_backend_name() in ("postgres", "postgresql") and "@" not in f"{url.host}{url.database}":
            return url.set(drivername="postgresql+psycopg")
        if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
            return url
    except (ArgumentError, ValueError):
        pass
    raise Invalid(
        "SOFTSENSE_DATABASE_URL must be sqlite:///FILE or postgresql://USER:PASSWORD@HOST/NAME, "
        "with any signs in the password percent-encoded."
    )


def _engine(url: URL) -> Engine:
    # Parameters are left out of error messages because they hold plant data.
    create = partial(create_engine, url, hide_parameters=True)
    if url.get_backend_name() != "sqlite":
        # Otherwise psycopg gives bytes for the text of an SQL_ASCII database.
        return create(pool_pre_ping=True, connect_args=POSTGRES_LIMITS | {"client_encoding": "utf8"})
    engine = create(connect_args={"timeout": SQLITE_WAIT_SECONDS, "isolation_level": None})
    event.listen(engine, "connect", _enforce_keys)
    event.listen(engine, "begin", _begin)
    return engine


def _enforce_keys(connection: sqlite3.Connection, _: Any) -> None:
    connection.execute("PRAGMA foreign_keys = ON")


def _begin(connection: Connection) -> None:
    # A writer that took the lock only at its first write could act on a read that is already stale.
    writes = connection.get_execution_options().get("writes")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")


def _limit_idling(seconds: float, connection: Connection) -> None:
    # A writer that freezes or loses power would keep its rows locked, and the sweeper waiting, for ever.
    connection.exec_driver_sql(f"SET LOCAL idle_in_transaction_session_timeout = {seconds * 1000:.0f}")


def _report_as_outage(context: ExceptionContext) -> None:
    error = context.original_exception
    if getattr(error, "sqlstate", None) in PASSING_STATES:
        # After a failover, only a new connection reaches the server that takes writes.
        context.is_disconnect = True
        raise OperationalError(None, None, error, connection_invalidated=True)

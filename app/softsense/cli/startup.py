"""What the long-running commands do first, with each failure put in a line."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import ValidationError
from sqlalchemy.exc import DatabaseError

from softsense import logs
from softsense.db import Database, upgrade
from softsense.errors import Invalid, Unavailable
from softsense.settings import Settings


def read_settings(data_dir: Path | None = None) -> Settings:
    if data_dir:
        # Through the environment, which the workers inherit.
        os.environ["SOFTSENSE_DATA_DIR"] = str(data_dir)
    try:
        return Settings()
    except ValidationError as error:
        fault = error.errors()[0]
        raise Invalid(f"SOFTSENSE_{str(fault['loc'][0]).upper()}: {fault['msg']}.") from None


@contextmanager
def opening(settings: Settings) -> Iterator[Database]:
    db = Database(settings)
    try:
        yield db
    except DatabaseError as error:
        raise Unavailable(f"Cannot open the database {db.engine.url.database}: {error.orig}") from None


def start(settings: Settings) -> Database:
    logs.configure(settings.log_level)
    for stop in (signal.SIGINT, signal.SIGTERM):
        # uvicorn raises the signal again once it has stopped. An exception lets the workers be stopped too.
        signal.signal(stop, lambda *_: sys.exit(0))
    return migrated(settings)


def migrated(settings: Settings) -> Database:
    with opening(settings) as db:
        upgrade(db)
    return db

"""Whether this process can reach what it needs."""

from sqlalchemy import select

from softsense.db import Database
from softsense.errors import Unavailable
from softsense.queue import Queue


def check_database(db: Database) -> None:
    with db.read() as connection:
        connection.execute(select(1))


def check(db: Database, queue: Queue) -> None:
    check_database(db)
    if queue.length() is None:
        raise Unavailable("The broker does not answer. Jobs are kept, and start when it is back.")

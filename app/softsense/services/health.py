"""Whether this process can reach what it needs."""

import logging
from concurrent.futures import ThreadPoolExecutor

from sqlalchemy import select

from softsense.db import OUTAGES, Database
from softsense.errors import Unavailable
from softsense.queue import Queue

log = logging.getLogger(__name__)


def check_database(db: Database) -> None:
    with db.read() as connection:
        connection.execute(select(1))


def check(db: Database, queue: Queue) -> None:
    """Names every part that is down. Both are asked at once, since each may take seconds to give up."""
    faults = []
    with ThreadPoolExecutor(1) as thread:
        length = thread.submit(queue.length)
        try:
            check_database(db)
        except OUTAGES as error:
            log.warning("The database failed: %s", error)
            faults.append("The database does not answer. Loaded models and sensors go on predicting.")
    if length.result() is None:
        faults.append("The broker does not answer. Jobs are kept, and start when it is back.")
    if faults:
        raise Unavailable(" ".join(faults))

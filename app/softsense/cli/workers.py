"""`softsense worker`: workers for a service that runs on Postgres and Redis."""

import time

from softsense.cli.startup import opening, read_settings, start
from softsense.errors import Invalid
from softsense.queue import Queue, celery_app
from softsense.services import health
from softsense.settings import Settings
from softsense.supervisor import supervise


def run_workers(count: int) -> None:
    start(settings := _settings())
    with supervise(count, settings.lease_seconds):
        print(f"Softsense is taking jobs, {count} at a time. Ctrl-C stops it.", flush=True)
        while True:
            time.sleep(60)


def check_connections() -> None:
    settings = _settings()
    with opening(settings) as db:
        health.check(db, Queue(settings))
    print("The database and the broker answer.")


def _settings() -> Settings:
    settings = read_settings()
    # On a database of its own, a worker would take every message and find none of the jobs.
    if settings.broker_url is None or settings.database_url is None:
        raise Invalid(
            "Set SOFTSENSE_BROKER_URL and SOFTSENSE_DATABASE_URL as the server has them. "
            "Without a broker, `softsense serve` runs its own workers."
        )
    celery_app(settings)
    return settings

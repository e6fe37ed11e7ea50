"""Waking workers through Celery. A message carries only a job's id; losing or repeating one does no harm."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote, unquote

from celery import Celery
from filelock import FileLock, Timeout
from kombu.transport import sqlalchemy as sql_transport
from sqlalchemy import URL, Engine, create_engine, event

from softsense.errors import Conflict, Invalid
from softsense.settings import Settings

QUEUE = "softsense"
TRAIN_TASK = "softsense.train"
BROKER_FILE = "broker.db"
REDIS_SECONDS = 2

log = logging.getLogger(__name__)


class EmbeddedChannel(sql_transport.Channel):
    def _engine_from_config(self) -> Engine:
        path = unquote(self.connection.client.hostname.removeprefix("sqlite:///"))
        engine = create_engine(URL.create("sqlite", database=path), connect_args={"timeout": 10})
        # The file is made anew at each start, so there is nothing to keep safe from a power cut.
        event.listen(engine, "connect", lambda connection, _: connection.execute("PRAGMA synchronous = OFF"))
        return engine

    def close(self) -> None:
        super().close()  # type: ignore[no-untyped-call]
        self.session.close()


class EmbeddedTransport(sql_transport.Transport):
    """kombu's SQL transport on a SQLite file, polled often enough that a job starts at once."""

    Channel = EmbeddedChannel
    polling_interval = 0.05


def celery_app(settings: Settings) -> Celery:
    app = Celery("softsense", set_as_current=False)
    app.conf.update(
        task_default_queue=QUEUE,
        task_ignore_result=True,
        task_publish_retry=False,
        worker_enable_remote_control=False,
        worker_prefetch_multiplier=1,
        # Concerns only late acks, which are not used; while it is off, each lost connection prints advice.
        worker_cancel_long_running_tasks_on_connection_loss=True,
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
    )
    if settings.broker_url is None:
        url = "sqlite:///" + quote(str(settings.data_file(BROKER_FILE)))
        app.conf.update(broker_url=url, broker_transport=f"{__name__}:EmbeddedTransport")
    elif (url := settings.broker_url.get_secret_value()).startswith(("redis://", "rediss://")):
        timeouts = {"socket_timeout": REDIS_SECONDS, "socket_connect_timeout": REDIS_SECONDS}
        app.conf.update(broker_url=url, broker_transport_options=timeouts, worker_disable_prefetch=True)
    else:
        raise Invalid("SOFTSENSE_BROKER_URL must be a Redis URL, such as redis://:PASSWORD@HOST:6379/0.")
    return app


class Queue:
    def __init__(self, settings: Settings) -> None:
        self._app, self.limit = celery_app(settings), settings.max_queued_jobs

    def publish(self, *job_ids: str) -> None:
        """Never raises: the sweeper publishes again whatever did not arrive."""
        try:
            with self._connection() as connection:
                for job_id in job_ids:
                    self._app.send_task(TRAIN_TASK, [job_id], connection=connection)
        except Exception as error:
            log.warning("Could not wake a worker, and will try again: %s", error)

    def length(self) -> int | None:
        """How many messages wait, or None if the broker does not answer."""
        try:
            with self._connection() as connection:
                return int(connection.default_channel.queue_declare(QUEUE).message_count)
        except Exception:
            return None

    @contextmanager
    def _connection(self) -> Iterator[Any]:
        with self._app.connection_for_write(transport_options={"max_retries": 0}) as connection:
            yield connection


@contextmanager
def embedded_broker(settings: Settings) -> Iterator[None]:
    """Own the broker file. It starts empty, since kombu never deletes delivered messages."""
    try:
        lock = FileLock(settings.data_file(f"{BROKER_FILE}.lock")).acquire(blocking=False)
    except Timeout:
        raise Conflict(
            f"Another `softsense serve` is using {settings.data_dir}. Stop it, or pass another --data-dir."
        ) from None
    with lock:
        for name in (BROKER_FILE, f"{BROKER_FILE}-journal"):
            settings.data_file(name).unlink(missing_ok=True)
        # Creates the tables and the queue, which workers starting together would race to do.
        Queue(settings).length()
        yield

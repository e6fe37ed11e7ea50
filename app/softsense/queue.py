"""Waking workers through Celery. A message carries only a job's id; losing or repeating one does no harm."""

import logging
import os
import re
import ssl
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
# Strict, since kombu's errors quote whatever it takes for the host or the port, which may be part of a password.
REDIS_URL = re.compile(r"rediss?://([^/?#;\[\]]*@)?([\w.-]+|\[[\da-fA-F:]+\])(:\d{1,5})?(/\d*)?(\?[^@;]*)?")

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
    # Celery puts these above any setting. They would be another program's, and so would the broker.
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]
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
    elif REDIS_URL.fullmatch(url := settings.broker_url.get_secret_value()):
        # Without the last, an idle worker takes up to 51 s to notice a connection that was lost in silence.
        limits = ("socket_timeout", "socket_connect_timeout", "health_check_interval")
        timeouts = dict.fromkeys(limits, REDIS_SECONDS)
        app.conf.update(broker_url=url, broker_transport_options=timeouts, worker_disable_prefetch=True)
        if url.startswith("rediss://"):
            # kombu's default is to accept any certificate.
            app.conf.broker_use_ssl = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
    else:
        raise Invalid(
            "SOFTSENSE_BROKER_URL must be a Redis URL, such as redis://:PASSWORD@HOST:6379/0, "
            "with any signs in the password percent-encoded."
        )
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
        except Exception as error:
            log.warning("The broker failed: %s", error)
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

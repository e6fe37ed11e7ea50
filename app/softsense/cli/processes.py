"""Starting and stopping the long-running processes: the server and the workers."""

import logging
import os
import signal
import sys
import threading
import time
from contextlib import ExitStack
from pathlib import Path

import uvicorn
from pydantic import ValidationError
from sqlalchemy.exc import DatabaseError
from threadpoolctl import threadpool_limits

from softsense.api import create_app
from softsense.api.context import Context
from softsense.cli.demo import run_demo
from softsense.db import Database, upgrade
from softsense.errors import Invalid
from softsense.queue import celery_app, embedded_broker
from softsense.settings import Settings
from softsense.supervisor import supervise

LOOPBACK = ("127.", "localhost", "::1")
SHUTDOWN_SECONDS = 3


def run_server(host: str, port: int, data_dir: Path | None, workers: int, demo: bool) -> None:
    if data_dir:
        # Through the environment, which the workers inherit.
        os.environ["SOFTSENSE_DATA_DIR"] = str(data_dir)
    settings, db = _start()
    threadpool_limits(1)
    app = create_app(Context(settings, db), loopback=host.startswith(LOOPBACK))
    config = uvicorn.Config(app, host, port, log_level="warning", timeout_graceful_shutdown=SHUTDOWN_SECONDS)
    server = uvicorn.Server(config)

    def greet() -> None:
        while not server.started:
            time.sleep(0.02)
        url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        print(f"Softsense is at {url}, with its API docs at {url}/docs. Ctrl-C stops it.", flush=True)
        if demo:
            run_demo(url, settings.data_dir)

    with ExitStack() as stack:
        if settings.broker_url is None:
            stack.enter_context(embedded_broker(settings))
            stack.enter_context(supervise(workers))
        threading.Thread(target=greet, daemon=True).start()
        server.run()


def run_workers(count: int) -> None:
    settings, _ = _start()
    if settings.broker_url is None:
        raise Invalid(
            "Set SOFTSENSE_BROKER_URL and SOFTSENSE_DATABASE_URL as the server has them. "
            "Without a broker, `softsense serve` runs its own workers."
        )
    celery_app(settings)
    with supervise(count):
        print(f"Softsense is taking jobs, {count} at a time. Ctrl-C stops it.", flush=True)
        while True:
            time.sleep(60)


def _start() -> tuple[Settings, Database]:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    for stop in (signal.SIGINT, signal.SIGTERM):
        # uvicorn raises the signal again once it has stopped. An exception lets the workers be stopped too.
        signal.signal(stop, lambda *_: sys.exit(0))
    try:
        settings = Settings()
    except ValidationError as error:
        fault = error.errors()[0]
        raise Invalid(f"SOFTSENSE_{str(fault['loc'][0]).upper()}: {fault['msg']}.") from None
    db = Database(settings)
    try:
        upgrade(db)
    except DatabaseError as error:
        raise Invalid(f"Cannot open the database {db.engine.url.database}: {error.orig}") from None
    return settings, db

"""`softsense serve`: the API, and with no broker set, its workers."""

import gc
import ipaddress
import logging
import ssl
import threading
import time
from contextlib import ExitStack
from pathlib import Path

import uvicorn
from threadpoolctl import threadpool_limits

from softsense.api import create_app
from softsense.api.context import Context
from softsense.api.protocol import Protocol
from softsense.cli.demo import run_demo
from softsense.cli.startup import read_settings, start
from softsense.errors import Invalid
from softsense.queue import embedded_broker
from softsense.services import keys
from softsense.supervisor import supervise

SHUTDOWN_SECONDS = 3
# Longer than the usual minute between readings, so that a plant's client keeps its connection.
KEEP_ALIVE_SECONDS = 75
# More than the requests in flight hold, so that steady load does not keep setting off the garbage collector.
YOUNG_OBJECTS = 10_000

log = logging.getLogger(__name__)


def run_server(
    host: str, port: int, data_dir: Path | None, workers: int, demo: bool, cert: Path | None, key: Path | None
) -> None:
    settings = read_settings(data_dir)
    db, loopback = start(settings), _is_loopback(host)
    if not (loopback or keys.keyring(db).closed):
        raise Invalid(
            f"Without a key, whoever reaches {host or 'this machine'} could read and delete everything. "
            f"Create one first, with the same settings and --data-dir: {keys.HOW_TO_CREATE}"
        )
    if key and not cert:
        raise Invalid("--tls-key needs --tls-cert.")
    if not (loopback or cert):
        log.warning("Keys will cross the network in clear text. Use --tls-cert, or a proxy that adds TLS.")
    threadpool_limits(1)
    config = uvicorn.Config(
        create_app(Context(settings, db), loopback=loopback),
        host,
        port,
        ssl_certfile=cert,
        ssl_keyfile=key,
        http=Protocol,
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    try:
        config.load()
    except ssl.SSLError as error:
        raise Invalid(
            f"--tls-cert and --tls-key must be a certificate and its key, as PEM: {error}"
        ) from None
    server = uvicorn.Server(config)

    def greet() -> None:
        while not server.started:
            time.sleep(0.02)
        url = f"http{'s' if cert else ''}://{f'[{host}]' if ':' in host else host}:{port}"
        print(f"Softsense is at {url}, with its API docs at {url}/docs. Ctrl-C stops it.", flush=True)
        if demo:
            run_demo(url)

    with ExitStack() as stack:
        if settings.broker_url is None:
            stack.enter_context(embedded_broker(settings))
            stack.enter_context(supervise(workers, settings.lease_seconds))
        threading.Thread(target=greet, daemon=True).start()
        # Otherwise each full collection walks through every imported module, and holds up requests meanwhile.
        gc.freeze()
        gc.set_threshold(YOUNG_OBJECTS)
        server.run()


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False

"""`softsense serve`: the API, and with no broker set, its workers."""

import gc
import os
import threading
import time
from contextlib import ExitStack
from pathlib import Path

import uvicorn
from threadpoolctl import threadpool_limits

from softsense.api import create_app
from softsense.api.context import Context
from softsense.cli.demo import run_demo
from softsense.cli.startup import read_settings, start
from softsense.queue import embedded_broker
from softsense.supervisor import supervise

LOOPBACK = ("127.", "localhost", "::1")
SHUTDOWN_SECONDS = 3


def run_server(host: str, port: int, data_dir: Path | None, workers: int, demo: bool) -> None:
    if data_dir:
        # Through the environment, which the workers inherit.
        os.environ["SOFTSENSE_DATA_DIR"] = str(data_dir)
    settings = read_settings()
    db = start(settings)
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
        # Otherwise each full collection walks through every imported module, and holds up requests meanwhile.
        gc.freeze()
        server.run()

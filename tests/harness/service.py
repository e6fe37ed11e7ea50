"""The whole service as real processes, on either stack."""

from functools import cached_property

from sqlalchemy import func, select

from softsense.db import Database
from softsense.db.tables import metadata
from softsense.settings import Settings
from tests.harness.api import Api
from tests.harness.processes import SOFTSENSE, Process, free_port, wait_for
from tests.harness.servers import Redis


class Service:
    """`softsense serve` alone; or, given a Postgres, with a Redis and `softsense worker` in another folder.

    Keywords are settings, such as `lease_seconds=2`. `arguments` are added to `softsense serve`.
    """

    def __init__(self, folder, postgres=None, *, workers=1, arguments=(), **settings):
        self.folder, self.postgres, self._workers = folder, postgres, workers
        self.redis = postgres and Redis(folder)
        if postgres:
            settings |= {"database_url": postgres.new_database(), "broker_url": self.redis.url}
        self._database_url = settings.get("database_url")
        self.env = {f"SOFTSENSE_{name.upper()}": value for name, value in settings.items()}
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.api = Api(self.url)
        self.data_dir = folder / "serve" / "softsense-data"
        self._commands = {"serve": ["--port", self.port, *arguments]}
        if postgres and workers:
            self._commands["worker"] = []
        self.processes = {}

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_):
        self.close()

    def start(self):
        """Start whichever parts are not running, and wait until the API is ready."""
        if self.postgres:
            self.postgres.start()
            self.redis.start()
        for name, arguments in self._commands.items():
            if name not in self.processes or not self.processes[name].running:
                (self.folder / name).mkdir(exist_ok=True)
                self.processes[name] = Process(
                    *(SOFTSENSE, name, "--workers", self._workers, *arguments),
                    cwd=self.folder / name,
                    log=self.folder / f"{name}.log",
                    env=self.env,
                )
        self.processes["serve"].wait_until(self.api.is_ready, "the API being ready")

    def kill(self):
        """Kill the API, the workers and Redis at a stroke. `start` brings them back."""
        for process in self.processes.values():
            process.kill()
        if self.redis:
            self.redis.stop()

    def close(self):
        self.kill()
        self.api.close()
        self.db.engine.dispose()

    @property
    def supervisor(self):
        """The process whose children are the workers."""
        return self.processes["worker" if self.postgres else "serve"]

    def workers(self):
        """The processes that train, as psutil sees them, once all are there."""
        parent = self.supervisor
        return wait_for(lambda: len(found := parent.children()) == self._workers and found, "the workers")

    @property
    def output(self):
        return "\n".join(f"[{name}]\n{process.output}" for name, process in self.processes.items())

    @cached_property
    def db(self):
        return Database(Settings(data_dir=self.data_dir, database_url=self._database_url))

    def stored(self):
        """The number of rows in each table."""
        with self.db.read() as connection:
            return {
                name: connection.scalar(select(func.count()).select_from(table))
                for name, table in metadata.tables.items()
            }

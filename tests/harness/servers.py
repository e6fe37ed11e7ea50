"""A Postgres and a Redis of the tests' own, on loopback."""

import os
import secrets
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import psycopg

from tests.harness.processes import Process, environment, free_port, program


class Postgres:
    def __init__(self, user="softsense", password=None, durable=False):
        self._fsync = "on" if durable else "off"
        self._programs = Path(program("initdb")).resolve().parent
        self._user, self._password = user, password or secrets.token_hex()
        self.port = free_port()
        # Postgres refuses to run as root, and another user cannot enter pytest's folders.
        self._owner = "nobody" if os.geteuid() == 0 else None
        self._folder = Path(tempfile.mkdtemp(prefix="softsense-postgres-"))
        (self._folder / "password").write_text(self._password)
        if self._owner:
            for path in (self._folder, self._folder / "password"):
                shutil.chown(path, self._owner)
        options = f"-D data -U {user} --pwfile password -A scram-sha-256 -E UTF8 --no-locale --no-sync"
        subprocess.run(
            [self._programs / "initdb", *options.split()],
            cwd=self._folder,
            env=environment(),
            user=self._owner,
            stdout=subprocess.DEVNULL,
            check=True,
        )
        self.process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        if self.process and self.process.running:
            return
        # Not in UTC, so that code which assumes it fails here.
        options = f"-D data -h 127.0.0.1 -p {self.port} --unix_socket_directories= --timezone=Asia/Kolkata"
        self.process = Process(
            self._programs / "postgres",
            *options.split(),
            f"--fsync={self._fsync}",
            cwd=self._folder,
            log=self._folder / "log",
            env={"LC_ALL": "C"},
            user=self._owner,
        )
        self.process.wait_for_output("ready to accept connections")

    def stop(self, how=signal.SIGINT):
        self.process.stop(how)

    def new_database(self, name=None):
        """The URL of an empty database."""
        name = name or f"test_{secrets.token_hex(6)}"
        server = f"postgresql://{self._user}:{self._password}@127.0.0.1:{self.port}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"


class Redis:
    """It saves nothing, so it always starts empty."""

    def __init__(self, folder, command=("redis-server", "--save", "")):
        self._folder, self._command = folder, [program(command[0]), *command[1:]]
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        if self.process and self.process.running:
            return
        address = ["--bind", "127.0.0.1", "--port", self.port]
        self.process = Process(*self._command, *address, cwd=self._folder, log=self._folder / "redis.log")
        self.process.wait_for_output("Ready to accept connections")

    def stop(self):
        if self.process:
            self.process.kill()

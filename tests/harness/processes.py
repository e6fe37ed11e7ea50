"""Starting programs, waiting for them, and making sure that they end."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

# `make wheel-test` points this at a command that was installed from the wheel.
SOFTSENSE = Path(os.environ.get("SOFTSENSE_COMMAND") or Path(sys.executable).with_name("softsense"))
# Only a failing test waits this long.
DEADLINE_SECONDS = 60
# Below the ports that the system gives to clients, one of which could take a server's while it restarts.
PORTS = range(15_000, 32_000)


def wait_for(condition, what, seconds=DEADLINE_SECONDS):
    """The first true value of `condition()`."""
    began = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - began
        assert waited < seconds, f"Waited {seconds} s for {what}."
        # Ever less often, since asking takes the processor from what is being waited for.
        time.sleep(min(0.02 + waited / 8, 0.3))
    return value


def free_port():
    while True:
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", secrets.choice(PORTS)))
            return probe.getsockname()[1]


def program(*names):
    """The path of the first of these programs that is installed. Without any, the test is skipped."""
    folders = [*os.get_exec_path(), *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)]
    for name in names:
        if path := shutil.which(name, path=os.pathsep.join(map(str, folders))):
            return path
    return pytest.skip(f"{names[0]} is not installed")


def environment(variables=None):
    """Ours, without whatever could point a test at the developer's own service, database or proxy."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("SOFTSENSE_", "CELERY_", "PG")) and not name.lower().endswith("_proxy")
    }
    return kept | {name: str(value) for name, value in (variables or {}).items()}


def run(*command, cwd, env=None):
    """Run a command to its end."""
    return subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=environment(env),
        capture_output=True,
        text=True,
        timeout=DEADLINE_SECONDS,
    )


def alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _signal(processes, how):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(how)


class Process:
    """A long-running program in its own process group, as a shell would start it."""

    def __init__(self, *command, cwd, log, env=None, user=None):
        self._log = log
        with log.open("w") as file:
            self._popen = psutil.Popen(
                list(map(str, command)),
                cwd=cwd,
                env=environment(env),
                user=user,
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )

    @property
    def handle(self):
        return self._popen

    @property
    def running(self):
        return self._popen.poll() is None

    @property
    def output(self):
        return self._log.read_text(errors="replace")

    def children(self):
        return list(filter(alive, self._popen.children(recursive=True))) if self.running else []

    def wait_until(self, condition, what):
        """Like `wait_for`, but fails at once if the program ends."""

        def check():
            assert self.running, f"The program ended before {what}:\n{self.output}"
            return condition()

        return wait_for(check, what)

    def wait_for_output(self, text):
        self.wait_until(lambda: text in self.output, f"printing {text!r}")

    def stop(self, how=signal.SIGTERM):
        """Signal the group, as a terminal does. Returns the exit code, and fails if a child outlives it."""
        children = self.children()
        if self.running:
            os.killpg(self._popen.pid, how)
        try:
            wait_for(lambda: not self.running and not any(map(alive, children)), "every process to end")
        finally:
            self._kill(children)
        return self._popen.returncode

    @contextmanager
    def frozen(self):
        """It and its children keep their sockets open and answer nothing, like a machine that hangs."""
        self._popen.suspend()
        family = [self._popen, *self.children()]
        _signal(family, signal.SIGSTOP)
        try:
            yield
        finally:
            _signal(family, signal.SIGCONT)

    def kill(self):
        """End it and its children with no chance to tidy up, as a power cut does."""
        self._kill(self.children())

    def _kill(self, children):
        family = [*children, self._popen]
        # All are frozen first, so that none sees another die.
        _signal(family, signal.SIGSTOP)
        _signal(family, signal.SIGKILL)
        wait_for(lambda: not self.running and not any(map(alive, children)), "killed processes to end")

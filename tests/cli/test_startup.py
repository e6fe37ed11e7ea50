"""A command that cannot start says why in a line."""

import socket

import pytest

from softsense.cli.startup import read_settings
from softsense.db import Database
from softsense.errors import Invalid
from softsense.queue import Queue
from tests.harness import SOFTSENSE, free_port, run


def complaint(*arguments, cwd, env=None):
    result = run(SOFTSENSE, *arguments, cwd=cwd, env=env)
    assert result.returncode != 0
    assert "Traceback" not in result.stderr
    return result.stderr


@pytest.fixture
def closed_port():
    """A port that is ours, and refuses connections."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]


@pytest.mark.parametrize("name", ["TIMEZONE", "LEASE_SECONDS", "DATABASE_URL", "BROKER_URL"])
@pytest.mark.parametrize("value", ["nonsense", "inf"])
def test_a_wrong_setting_is_named(monkeypatch, tmp_path, name, value):
    def connect():
        settings = read_settings()
        return Database(settings), Queue(settings)

    monkeypatch.setenv("SOFTSENSE_DATA_DIR", str(tmp_path))
    monkeypatch.setenv(f"SOFTSENSE_{name}", value)
    with pytest.raises(Invalid, match=f"SOFTSENSE_{name}"):
        connect()


def test_a_worker_needs_both_urls(tmp_path, closed_port):
    env = {"SOFTSENSE_BROKER_URL": f"redis://127.0.0.1:{closed_port}"}
    assert "SOFTSENSE_DATABASE_URL" in complaint("worker", cwd=tmp_path, env=env)
    assert list(tmp_path.iterdir()) == []


def test_a_database_that_does_not_answer_is_reported_without_its_password(tmp_path, closed_port):
    env = {
        "SOFTSENSE_DATABASE_URL": f"postgresql://plant:hush@127.0.0.1:{closed_port}/plant",
        "SOFTSENSE_BROKER_URL": f"redis://127.0.0.1:{closed_port}",
    }
    message = complaint("worker", cwd=tmp_path, env=env)
    assert "Cannot open the database plant" in message
    assert "hush" not in message


@pytest.mark.stack("embedded")
def test_a_second_server_on_a_data_folder_is_refused_and_does_the_first_no_harm(service, tmp_path):
    arguments = ["--port", free_port(), "--data-dir", service.data_dir]
    assert "Another `softsense serve`" in complaint("serve", *arguments, cwd=tmp_path)
    assert service.api.train()


def test_a_port_in_use_is_reported(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "in use" in complaint("serve", "--port", taken.getsockname()[1], "--workers", 0, cwd=tmp_path)

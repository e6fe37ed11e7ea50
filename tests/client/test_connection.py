"""The client against servers that are not Softsense, and what it does before it sends."""

import json
import os
import signal
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pandas as pd
import pytest

from softsense import Client
from softsense.client import Refused, Unreachable
from softsense.client.inputs import rows_and_times
from softsense.client.interruption import undone_if_stopped
from softsense.client.values import to_json
from softsense.errors import Invalid


@pytest.fixture
def stranger():
    """It answers with a page, and with the status that the path ends in."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.heard.append((self.path, self.headers["Authorization"]))
            self.send_response(int(self.path[-3:]))
            self.end_headers()
            self.wfile.write(b"<html>")

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.heard, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_the_environment_gives_the_address_and_the_key(stranger, monkeypatch):
    monkeypatch.setenv("SOFTSENSE_URL", f"{stranger.url}/behind/")
    monkeypatch.setenv("SOFTSENSE_API_KEY", "secret\n")
    with pytest.raises(Refused, match="answered 502 Bad Gateway"):
        Client().models.get("502")
    with pytest.raises(Unreachable, match="does not answer as this version"):
        Client(api_key="").models.get("200")
    assert stranger.heard == [
        ("/behind/api/v1/models/502", "Bearer secret"),
        ("/behind/api/v1/models/200", None),
    ]


@pytest.mark.parametrize("url", ["127.0.0.1:8000", "ftp://127.0.0.1", "http://", "http://127.0.0.1:port"])
def test_a_malformed_address_is_named(url):
    with pytest.raises(Invalid, match="SOFTSENSE_URL"):
        Client(url)


def test_numpy_and_pandas_values_become_plain_json():
    time = pd.Timestamp("2026-03-01T08:00:00.5")
    values = [
        np.float32(0.5),
        np.float64("nan"),
        np.int8(3),
        float("inf"),
        pd.NA,
        pd.NaT,
        np.datetime64("NaT"),
    ]
    assert json.loads(to_json(values)) == [0.5, None, 3, None, None, None, None]
    times = [time, time.as_unit("ns").to_datetime64(), time.tz_localize("Europe/Oslo")]
    assert json.loads(to_json(times)) == [f"2026-03-01T08:00:00.500000{zone}" for zone in ("", "", "+01:00")]


def test_a_frame_whose_times_or_names_are_in_doubt_is_refused():
    times = pd.date_range("2026-03-01", periods=2)
    frame = pd.DataFrame({"sampled": times, "reported": times.shift(1), "x": [1, 2]})
    with pytest.raises(Invalid, match="Name the rows' own"):
        rows_and_times(frame, None)
    assert rows_and_times(frame, "sampled")[1] == list(times)
    with pytest.raises(Invalid, match="2 columns named 'x'"):
        rows_and_times(frame[["x", "x"]], None)


def test_ctrl_c_during_a_request_waits_for_its_answer_and_undoes_it():
    interrupted, undone = threading.Event(), []

    def make():
        os.kill(os.getpid(), signal.SIGINT)
        interrupted.wait(10)
        return "job"

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt), undone_if_stopped(make, undone.append, interrupted.set):
        pass
    signal.signal(signal.SIGINT, before)
    assert undone == ["job"]

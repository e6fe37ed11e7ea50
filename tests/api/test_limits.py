import socket
from contextlib import suppress
from http.client import HTTPResponse

import pytest

from tests.harness import Service, plant_csv, refusal, wait_for


def test_queued_jobs_and_uploads_at_once_are_limited(tmp_path):
    with Service(tmp_path, workers=0, max_queued_jobs=2, max_uploads=1) as service:
        api = service.api
        first, _ = api.submit(), api.submit()
        assert "SOFTSENSE_MAX_QUEUED_JOBS" in refusal(api.post_job(), 429)
        api.cancel(first)
        comparison = {"dataset_id": api.dataset["id"], "target": "rvp", "methods": ["gdr", "bfgs"]}
        assert refusal(api.post("/comparisons", json=comparison), 429)
        api.submit()

        def upload():
            return api.post("/datasets", content=plant_csv())

        with socket.create_connection(("127.0.0.1", service.port)) as slow:
            slow.sendall(
                b"POST /api/v1/datasets HTTP/1.1\r\nHost: localhost\r\n"
                b"Content-Length: 99\r\nExpect: 100-continue\r\n\r\n"
            )
            assert b"100 Continue" in slow.recv(100)
            assert "SOFTSENSE_MAX_UPLOADS" in refusal(upload(), 429)
        wait_for(lambda: upload().status_code == 201, "the turn being given back")


@pytest.mark.parametrize(
    "head",
    [b"GET /?%s HTTP/1.1\r\n\r\n" % (b"a" * 70_000), b"GET / HTTP/1.1\r\nX: " + b"a" * 1_000_001],
    ids=len,
)
def test_a_head_past_its_limit_is_refused_like_any_other_request(service, head):
    with socket.create_connection(("127.0.0.1", service.port), timeout=10) as client:
        with suppress(ConnectionError):
            client.sendall(head)
        (answer := HTTPResponse(client)).begin()
        assert (answer.status, answer.headers["content-type"]) == (400, "application/problem+json")
        assert b"65,535" in answer.read()

import pytest

from softsense import Client


@pytest.fixture
def client(service):
    with Client(service.url, api_key="") as client:
        yield client

import pytest

from softsense.queue import Queue, embedded_broker
from softsense.services import datasets, jobs
from softsense.services.job_request import JobRequest
from softsense.tables import ReadOptions
from tests.harness import plant_csv


@pytest.fixture
def queue(settings):
    """A real broker with no worker on it."""
    with embedded_broker(settings):
        yield Queue(settings)


@pytest.fixture
def dataset(db):
    return datasets.create(db, plant_csv(), name="plant", file_name="plant.csv", options=ReadOptions())


@pytest.fixture
def job(db, queue, dataset):
    return jobs.create(
        db, queue, JobRequest(dataset_id=dataset.id, target="rvp", method="marquardt", max_iterations=3)
    )

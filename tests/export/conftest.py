import numpy as np
import pytest

from softsense.tables import write_csv
from tests.harness import plant_csv

START = np.datetime64("2026-03-01T00:00", "us")
MINUTE = np.timedelta64(60, "s")


def _kinds(api):
    rng = np.random.default_rng(0)
    steam, feed = (np.convolve(rng.normal(size=624), np.ones(5), "valid") for _ in range(2))
    tags = {"steam": 150 + steam[20:], "feed": 90 + feed[20:]}
    rvp, times = 60 - 2 * steam[13:-7] + feed[20:] + rng.normal(0, 0.1, 600), START + np.arange(600) * MINUTE
    labs = np.where(np.arange(600) % 8, np.nan, rvp)
    return {
        "network": (
            api.dataset,
            {"hidden": [3, 2], "formulas": {"ratio": "log(feed / temp) ^ 2"}, "filters": ["92 < feed < 200"]},
        ),
        "auto": (api.upload(plant_csv(120)), {"method": "auto"}),
        "delays": (api.upload(write_csv(tags | {"rvp": rvp}, times)), {"method": "linear", "refit": False}),
        "sequence": (api.upload(write_csv(tags | {"rvp": rvp}, None)), {"method": "pls", "sequence": True}),
        "averaged": (api.upload(write_csv(tags | {"rvp": labs}, times)), {"output": "logistic"}),
    }


@pytest.fixture(scope="session")
def trained(shared_service):
    """For each kind of model, made on the embedded stack: its summary, its dataset, and the rows of that."""
    service = shared_service(None)
    service.start()
    api = service.api
    return {
        kind: (api.train(dataset, **job), dataset, api.read(f"/datasets/{dataset['id']}/rows"))
        for kind, (dataset, job) in _kinds(api).items()
    }


@pytest.fixture(scope="session")
def exports(shared_service, trained):
    api = shared_service(None).api
    return {kind: api.get(f"/models/{model['id']}/export").content for kind, (model, *_) in trained.items()}

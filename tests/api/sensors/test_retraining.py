import numpy as np
import pytest

from softsense.tables import write_csv
from tests.harness import refusal
from tests.harness.api import answer
from tests.harness.sensors import Sensor, delayed_model, live_rows, minutes

pytestmark = pytest.mark.slow


def retrain(api, sensor):
    job = api.wait_until(answer(api.post(f"{sensor.path}/retrain"), 202), status="succeeded")
    state = sensor.get()
    assert state["challenger"]["model_id"] == job["model_id"] != state["model_id"]
    return api.read(f"/models/{job['model_id']}")


def rows_of(model):
    return sum(part["rows"] for part in model["metrics"].values())


def test_retraining_adds_the_accepted_labs_to_the_original_ones(api):
    model = delayed_model(api)
    sensor, times = Sensor(api, model), minutes(1500)
    served = sensor.read(live_rows(1500), times)
    assert "nothing new" in refusal(api.post(f"{sensor.path}/retrain"), 409)
    for place, error in {500: 0.3, 700: 40, 900: -0.2, 1100: 0.1, 1300: 0}.items():
        sensor.lab(place, times[place], served[place]["raw"] + error)
    first = retrain(api, sensor)
    assert (rows_of(first), first["sample_seconds"], first["refit"]) == (rows_of(model) + 4, 60, True)
    assert sensor.deploy(first)["version"] == 2
    api.delete(f"{sensor.path}/labs/900").raise_for_status()
    assert rows_of(retrain(api, sensor)) == rows_of(model) + 3


@pytest.mark.parametrize("timed", [True, False])
def test_a_model_of_one_row_per_lab_learns_a_new_region(api, timed):
    rng = np.random.default_rng(0)
    feed, temp, unsent = rng.uniform(0, 1, (3, 60))
    clock = np.datetime64("2026-01-01") + np.arange(60).astype("m8[D]") if timed else None
    columns = {"feed": feed, "temp": temp, "unsent": unsent, "rvp": feed + temp + rng.normal(0, 0.05, 60)}
    model = api.train(api.upload(write_csv(columns, clock)), method="linear")
    sensor, times = Sensor(api, model), minutes(40)
    feed, temp = rng.uniform(1, 2, (2, 40))
    rows = [{"feed": f, "temp": t} for f, t in zip(feed, temp, strict=True)]
    sensor.read(rows, times)
    for place, time in enumerate(times):
        sensor.lab(place, time, feed[place] + temp[place])
    new = retrain(api, sensor)
    assert rows_of(new) == 100
    assert sensor.get()["challenger"]["unseen"]["labs"] == 0
    assert api.predict(new, [{"feed": 1.8, "temp": 1.8}])[0]["status"] == "good"


def test_retraining_needs_the_original_data(api):
    dataset = api.upload()
    sensor = Sensor(api, api.train(dataset))
    api.delete(f"/datasets/{dataset['id']}").raise_for_status()
    assert "deleted" in refusal(api.post(f"{sensor.path}/retrain"), 409)

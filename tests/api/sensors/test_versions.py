import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np
import pytest

from tests.harness import SOFTSENSE, Api, Process, free_port, plant_csv, refusal, wait_for
from tests.harness.api import answer
from tests.harness.sensors import Sensor, codes, minutes

ROW = {"feed": 100, "temp": 161, "pressure": 10}


def test_versions_are_numbered_logged_and_rolled_back(api):
    first, second, third = (api.train(seed=seed) for seed in range(3))
    sensor = Sensor(api, first)
    assert "nothing to return to" in refusal(api.post(f"{sensor.path}/rollback"), 409)
    assert [sensor.deploy(model)["version"] for model in (first, second, second)] == [1, 2, 2]
    assert sensor.predict([ROW])[0]["value"] == api.predict(second, [ROW])[0]["value"]
    back = answer(api.post(f"{sensor.path}/rollback"))
    assert (back["version"], back["model_id"]) == (1, first["id"])
    assert sensor.predict([ROW])[0]["raw"] == api.predict(first, [ROW])[0]["value"]
    assert sensor.deploy(third)["version"] == 3
    assert answer(api.post(f"{sensor.path}/rollback"))["version"] == 1
    log = api.items(f"{sensor.path}/changes", limit=2)
    assert [change["action"] for change in log] == ["rollback", "deploy", "rollback", "deploy", "deploy"]
    assert sensor.name in [listed["name"] for listed in api.items("/sensors")]


def test_a_model_in_use_cannot_be_deleted(api):
    models = [api.train(seed=seed) for seed in range(3)]
    sensor = Sensor(api, models[0])
    sensor.deploy(models[1])
    answer(api.put(f"{sensor.path}/challenger", json={"model_id": models[2]["id"]}))
    sensor.read([ROW])
    for model in models:
        assert sensor.name in refusal(api.delete(f"/models/{model['id']}"), 409)
    assert api.delete(sensor.path).status_code == 204
    assert [api.delete(f"/models/{model['id']}").status_code for model in models] == [204] * 3
    for route in ("predict", "readings"):
        assert "no sensor" in refusal(api.post(f"{sensor.path}/{route}", json={"rows": [ROW]}), 404)


def test_a_model_of_another_quality_is_refused_unless_it_is_declared_the_same(api):
    sensor, other = Sensor(api, api.model), api.train(target="temp")
    assert "'rvp'" in refusal(api.put(sensor.path, json={"model_id": other["id"]}), 409)
    assert sensor.deploy(other, same_quality=True)["target"] == "temp"


@pytest.mark.parametrize(
    ("name", "body", "status", "word"),
    [
        ("a b", {}, 422, "name"),
        ("ok", {"model_id": "none"}, 404, "no model"),
        ("ok", {"gian": 0.3}, 422, "gian"),
        ("ok", {"gain": 2}, 422, "gain"),
        ("ok", {"tag_map": {"tmep": {"name": "TI9"}}}, 422, "'temp'"),
        ("ok", {"tag_map": {"temp": {"scale": 0}}}, 422, "scale"),
    ],
)
def test_a_refused_deployment_leaves_no_sensor(api, name, body, status, word):
    assert word in refusal(api.put(f"/sensors/{name}", json={"model_id": api.model["id"]} | body), status)
    assert api.get(f"/sensors/{name}").status_code == 404


def test_a_model_judged_not_usable_is_doubted_in_every_answer(api):
    noise = api.train(api.upload(plant_csv(200, rvp=np.random.default_rng(5).normal(size=200))))
    sensor = Sensor(api, noise)
    for [prediction] in (sensor.predict([ROW]), sensor.read([ROW])):
        assert (prediction["status"], codes(prediction)) == ("uncertain", {"weak_model"})
    assert sensor.get()["health"]["state"] == "retrain"


def test_many_may_make_one_sensor_at_once(api):
    body = {"model_id": api.model["id"]}
    with ThreadPoolExecutor(6) as pool:
        made = list(pool.map(lambda _: answer(api.put("/sensors/contested", json=body)), range(6)))
    assert [sensor["version"] for sensor in made] == [1] * 6


def test_a_switch_fails_no_request_and_reaches_another_process(service, api, tmp_path):
    models = [api.model, api.train(seed=1, hidden=[2])]
    expected = {model["id"]: api.predict(model, [ROW])[0]["value"] for model in models}
    sensor, port, done, seen = Sensor(api, models[0]), free_port(), threading.Event(), []
    # A broker of its own keeps the second process from taking over the embedded one.
    env = service.env | {"SOFTSENSE_DATA_DIR": service.data_dir}
    env.setdefault("SOFTSENSE_BROKER_URL", f"redis://127.0.0.1:{free_port()}")
    process = Process(SOFTSENSE, "serve", "--port", port, cwd=tmp_path, log=tmp_path / "log", env=env)

    def ask():
        while not done.is_set():
            seen.append(answer(other.post(f"{sensor.path}/predict", json={"rows": [ROW]})))

    with ExitStack() as stack, Api(f"http://127.0.0.1:{port}") as other, ThreadPoolExecutor(1) as pool:
        stack.callback(process.kill)
        process.wait_for_output("Softsense is at")
        asking = pool.submit(ask)
        try:
            for version in (2, 3):
                sensor.deploy(models[1 - version % 2])
                wait_for(lambda: seen and seen[-1]["version"] == version, "the switch")  # noqa: B023
        finally:
            done.set()
        asking.result()
        # Each process remembers the last readings, and must notice those that the other stored.
        for place, time in enumerate(minutes(6)):
            row = ROW | {"temp": None if place == 5 else 160 + place}
            last = answer(
                (api, other)[place % 2].post(f"{sensor.path}/readings", json={"rows": [row], "times": [time]})
            )
    assert all(got["predictions"][0]["value"] == expected[got["model_id"]] for got in seen)
    assert last["predictions"][0]["value"] == api.predict(models[0], [ROW | {"temp": 164}])[0]["value"]


def test_a_model_that_spells_its_tags_in_capitals_keeps_the_readings_and_the_tag_map(api):
    header, rows = plant_csv().decode().split("\n", 1)
    capitals = api.train(api.upload(f"{header.upper()}\n{rows}"), target="RVP")
    sensor = Sensor(api, api.model, tag_map={"temp": {"name": "TI9", "offset": 1}})
    row = {"FEED": 100, "TEMP": 155, "TI9": 160, "PRESSURE": 10}
    answer(api.put(f"{sensor.path}/challenger", json={"model_id": capitals["id"]}))
    assert sensor.read([row])[0]["raw"] == api.predict(api.model, [ROW])[0]["value"]
    expected = api.predict(capitals, [ROW])[0]["value"]
    assert sensor.get()["latest"]["challenger"] == expected
    assert "TI9" in sensor.deploy(capitals)["inputs"]
    assert sensor.read([row])[0]["raw"] == sensor.predict([row])[0]["raw"] == expected
    assert sensor.configure(tag_map=None)["settings"]["tag_map"] == {}

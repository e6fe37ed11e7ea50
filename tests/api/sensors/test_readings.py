import csv
import io
import random
from datetime import UTC, datetime, timedelta

import pytest

from tests.harness import refusal, wait_for
from tests.harness.sensors import Sensor, ago, codes, delayed_model, live_rows, minutes, untimed_model

ROW = {"feed": 100, "temp": 161, "pressure": 10}


def values(predictions):
    return [prediction["value"] for prediction in predictions]


def test_readings_give_the_numbers_of_batch_prediction_and_of_training(api):
    model = delayed_model(api)
    test = api.read(f"/models/{model['id']}/report")["test"]
    page = api.read(f"/datasets/{model['dataset_id']}/rows", offset=28 * 1440, limit=1440)
    served = Sensor(api, model).read(page["rows"], page["times"])
    assert values(served) == pytest.approx(values(api.predict(model, page["rows"], times=page["times"])))
    by_time = dict(zip(page["times"], values(served), strict=True))
    pairs = [(by_time[t], v) for t, v in zip(test["times"], test["predicted"], strict=True) if by_time.get(t)]
    assert len(pairs) >= 2
    assert [live for live, _ in pairs] == pytest.approx([trained for _, trained in pairs])


@pytest.mark.parametrize("seed", range(3))
def test_late_repeated_and_disordered_rows_come_to_the_same(api, seed):
    model, rng = delayed_model(api), random.Random(seed)
    count = model["history_rows"] + 60
    rows, times = live_rows(count), minutes(count)
    sensor, past = Sensor(api, model), [*range(count - 10), *rng.sample(range(count - 10), 20)]
    rng.shuffle(past)
    while past:
        part, past = past[: (size := rng.randint(1, 60))], past[size:]
        sensor.read([rows[place] for place in part], [times[place] for place in part])
    served = [sensor.read([row], [time])[0] for row, time in zip(rows[-10:], times[-10:], strict=True)]
    assert values(served) == pytest.approx(values(api.predict(model, rows, times=times)[-10:]))
    assert None not in values(served)
    assert sensor.history()["count"] == count


def test_the_past_survives_a_restart(service, api):
    model = delayed_model(api)
    rows, times = live_rows(300), minutes(300)
    sensor = Sensor(api, model)
    sensor.read(rows[:-1], times[:-1])
    service.processes["serve"].kill()
    service.start()
    [last] = sensor.read(rows[-1:], times[-1:])
    assert last["value"] == pytest.approx(api.predict(model, rows, times=times)[-1]["value"])
    assert sensor.get()["latest"]["value"] == last["value"]


def test_a_repeated_time_replaces_only_the_tags_sent(api):
    sensor, times = Sensor(api, api.model), minutes(1)
    [partial] = sensor.read([{"feed": 100, "TEMP ": 158, "other": 1}], times)
    assert (partial["status"], partial["reasons"][0]["tag"]) == ("bad", "pressure")
    [whole] = sensor.read([{"temp": 161, "pressure": 10}], times)
    assert whole["value"] == api.predict(api.model, [ROW])[0]["value"]
    [stored] = sensor.history(tags=True)["predictions"]
    assert stored["tags"].items() >= (ROW | {"other": 1}).items()
    assert sensor.read([{"temp": "Bad Input"}], times)[0]["status"] == "bad"


def test_a_short_dropout_is_bridged_and_a_long_one_is_not(api):
    model = delayed_model(api)
    tag, rows, times = model["inputs"][0]["name"], live_rows(400), minutes(400)
    clean = api.predict(model, rows, times=times)
    for place in (300, 301, *range(380, 400)):
        rows[place][tag] = None
    served = Sensor(api, model).read(rows, times)
    assert [(p["status"], p["reasons"][0]["code"], p["reasons"][0]["tag"]) for p in served[300:302]] == [
        ("uncertain", "held", tag)
    ] * 2
    assert values(served[300:380]) == pytest.approx(values(clean[300:380]), abs=0.3)
    assert (served[-1]["status"], codes(served[-1])) == ("bad", {"missing", "stale"})


def test_a_frozen_tag_is_doubted(api):
    model = delayed_model(api)
    tag, rows = model["inputs"][0]["name"], live_rows(600)
    for row in rows[400:]:
        row[tag] = rows[400][tag]
    served = Sensor(api, model).read(rows, minutes(600))
    assert not any("frozen" in codes(prediction) for prediction in served[:405])
    assert served[-1]["status"] == "uncertain"
    assert ("frozen", tag) in [(reason["code"], reason["tag"]) for reason in served[-1]["reasons"]]


def test_an_old_or_a_future_reading_is_never_offered_as_current(api):
    sensor = Sensor(api, api.model)
    assert sensor.get()["latest"] is None
    sensor.read([ROW] * 3, minutes(3, datetime.now(UTC) - timedelta(minutes=30)))
    wrong_zone = {"rows": [ROW], "times": [ago(hours=-1)]}
    assert "future" in refusal(api.post(f"{sensor.path}/readings", json=wrong_zone))
    assert codes(sensor.read([ROW], [ago(minutes=-10)])[0]) == {"future_time"}
    latest = sensor.get()["latest"]
    assert (latest["status"], latest["value"], latest["raw"], codes(latest)) == ("bad", None, None, {"stale"})
    [now] = sensor.read([ROW])
    assert sensor.get()["latest"].items() >= now.items()
    assert now["status"] == "good"


def test_a_tag_map_stands_in_for_a_replaced_instrument(api):
    sensor = Sensor(api, api.model)
    sensor.configure(tag_map={"temp": {"name": "TI9.F", "scale": 1 / 1.8, "offset": -32 / 1.8}})
    row = ROW | {"temp": 0, "TI9.F": 161 * 1.8 + 32}
    expected = api.predict(api.model, [ROW])[0]["value"]
    assert values(sensor.predict([row]) + sensor.read([row])) == pytest.approx([expected] * 2)
    assert "TI9.F" in sensor.get()["inputs"]
    assert "TI9.F" in refusal(api.post(f"{sensor.path}/predict", json={"rows": [ROW]}))
    assert sensor.read([ROW], [ago(days=1)])[0]["status"] == "bad"


def test_history_is_by_range_thinned_with_its_spikes_or_whole_as_csv(api):
    sensor, times = Sensor(api, api.model), minutes(1200)
    rows = [{"feed": 100 + n % 7, "temp": 161 + n % 5 / 10, "pressure": 10 + n % 3 / 10} for n in range(1200)]
    rows[700]["temp"], rows[900] = 156, {}
    served = sensor.read(rows, times)
    assert values(sensor.history(start=times[10], end=times[19])["predictions"]) == values(served[10:20])
    thinned = sensor.history(points=50)
    assert (thinned["count"], len(thinned["predictions"]) <= 50) == (1200, True)
    assert {served[700]["value"], None} <= set(values(thinned["predictions"]))
    lines = list(csv.DictReader(io.StringIO(api.get(f"{sensor.path}/history?format=csv").text)))
    assert [float(line["value"]) if line["value"] else None for line in lines] == values(served)
    assert "missing (feed)" in lines[900]["reasons"]


def test_retention_spares_what_each_lab_needs(api):
    sensor = Sensor(api, delayed_model(api), gain=0.5)
    rows, times = live_rows(), minutes(3 * 1440)
    served = sensor.read(rows, times)
    bias = sensor.lab("old", times[1000], served[1000]["raw"] + 1)["bias"]
    sensor.configure(retention_days=1)
    wait_for(lambda: not sensor.history(start=times[1001], end=times[2400])["count"], "the pruning")
    assert sensor.history(end=times[500])["count"] == 0
    assert sensor.history(start=times[-1440])["count"] == 1440
    assert sensor.configure(hold_seconds=301)["bias"] == bias == pytest.approx(0.5)


def test_many_rows_need_times(api):
    sensor = Sensor(api, api.model)
    assert "`times`" in refusal(api.post(f"{sensor.path}/readings", json={"rows": [ROW, ROW]}))
    assert "year" in refusal(
        api.post(f"{sensor.path}/readings", json={"rows": [ROW], "times": ["0001-01-01T00:00"]})
    )
    assert sensor.read([]) == sensor.history()["predictions"] == []


@pytest.mark.stack("embedded")
def test_retention_reaches_every_sensor(api):
    sensors = [Sensor(api, api.model, retention_days=1) for _ in range(22)]
    for sensor in sensors:
        sensor.read([ROW] * 40, [ago(hours=25 + hour) for hour in range(40)])
    wait_for(lambda: all(sensor.history()["count"] < 40 for sensor in sensors), "the pruning")


def test_retention_spares_what_a_rollback_needs(api):
    model, plain = delayed_model(api), untimed_model(api)
    sensor, times = Sensor(api, model, gain=0.5), minutes(600, datetime.now(UTC) - timedelta(days=2))
    served = sensor.read(live_rows(600), times)
    sensor.lab("old", times[500], served[500]["raw"] + 1)
    sensor.deploy(plain, same_quality=True, retention_days=1)
    wait_for(lambda: not sensor.history(end=times[10])["count"], "the pruning")
    assert sensor.post("rollback")["bias"] == pytest.approx(0.5)


def test_a_past_spike_is_doubted_without_stored_readings_too(api):
    model, rows = delayed_model(api), live_rows(500)
    tag = max(model["inputs"], key=lambda tag: tag["importance"])["name"]
    rows[300][tag] = 0
    clean, spiked = api.predict(model, live_rows(500)), api.predict(model, rows)
    shifts = [(abs(p["value"] - c["value"]), p) for p, c in zip(spiked[301:], clean[301:], strict=True)]
    assert max(shift for shift, _ in shifts) > 3
    assert all(shift < (p["upper"] - p["lower"]) / 4 for shift, p in shifts if p["status"] == "good")
    assert spiked[-1] == clean[-1]

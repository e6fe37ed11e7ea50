import random
from datetime import UTC, datetime, timedelta

import pytest

from tests.harness import plant_csv, refusal
from tests.harness.api import answer
from tests.harness.sensors import Sensor, ago, codes, delayed_model, live_rows, minutes, untimed_model

ROW = {"feed": 100, "temp": 161, "pressure": 10}


class Fed(Sensor):
    """With a day of readings."""

    def __init__(self, api, count=1500, **settings):
        super().__init__(api, delayed_model(api), **settings)
        self.rows, self.times = live_rows(count), minutes(count)
        self.served = self.read(self.rows, self.times)

    def off_by(self, place, error, sample_id=None):
        return self.lab(sample_id or f"lab-{place}", self.times[place], self.served[place]["raw"] + error)


def test_a_lab_is_compared_with_the_raw_value_at_its_sample_time(api):
    sensor = Fed(api, gain=0.5)
    assert [sensor.off_by(place, 1)["bias"] for place in (500, 600)] == pytest.approx([0.5, 0.75])
    [now] = sensor.read(sensor.rows[-1:], sensor.times[-1:])
    assert (now["raw"], now["value"]) == pytest.approx((sensor.served[-1]["raw"], now["raw"] + 0.75))
    assert now["lower"] < now["value"] < now["upper"]
    assert sensor.predict(sensor.rows, sensor.times)[-1]["value"] == pytest.approx(now["value"])
    history = sensor.history()
    assert history["predictions"][-2]["value"] == sensor.served[-2]["value"]
    assert [lab["estimate"] - lab["raw"] for lab in history["labs"]] == pytest.approx([0, 0.5])


@pytest.mark.parametrize("seed", range(3))
def test_any_order_of_arrival_gives_the_bias_of_a_clean_sequence(api, seed):
    rng, clean = random.Random(seed), Fed(api)
    errors = {place: rng.choice([2, 2, 20]) + rng.gauss(0, 1) for place in range(400, 1500, 90)}
    for place, error in errors.items():
        clean.off_by(place, error)

    messy = Sensor(api, delayed_model(api))
    steps = [
        lambda n=n: messy.read(clean.rows[n : n + 250], clean.times[n : n + 250]) for n in range(0, 1500, 250)
    ]

    def enter(place, error, sampled=None):
        messy.lab(f"lab-{place}", clean.times[sampled or place], clean.served[place]["raw"] + error)

    for place in rng.sample(list(errors), 4):
        enter(place, 30, sampled=rng.randrange(1, 1500))
    enter(777, 2)
    steps += [lambda lab=lab: enter(*lab) for lab in [*errors.items(), *rng.sample(list(errors.items()), 3)]]
    steps.append(lambda: api.delete(f"{messy.path}/labs/lab-777").raise_for_status())
    rng.shuffle(steps)
    for step in steps:
        step()
    assert messy.get()["bias"] == pytest.approx(clean.get()["bias"], abs=1e-9) != 0
    assert [lab["accepted"] for lab in messy.history()["labs"]] == [
        lab["accepted"] for lab in clean.history()["labs"]
    ]


def test_one_wild_lab_is_held_and_two_are_followed_as_far_as_the_limit(api):
    sensor = Fed(api, bias_limit=25)
    held = sensor.off_by(500, 20)
    assert (held["accepted"], held["bias"], "wild" in held["reason"]) == (False, 0, True)
    assert not sensor.off_by(600, -20)["accepted"]
    assert sensor.off_by(700, -22)["bias"] == pytest.approx(-20)
    assert "process_moved" in codes(sensor.get()["health"])
    assert sensor.off_by(800, -60)["bias"] == pytest.approx(-20)
    assert sensor.off_by(900, -60)["bias"] == -25
    [now] = sensor.read(sensor.rows[-1:], sensor.times[-1:])
    assert (now["status"], "bias_limit" in codes(now)) == ("uncertain", True)
    assert sensor.get()["health"]["state"] == "retrain"


def test_a_lab_does_not_count_without_a_trustworthy_estimate(api):
    sensor = Fed(api, gain=0.5)
    tag = delayed_model(api)["inputs"][0]["name"]
    sensor.read([{tag: sensor.rows[900][tag]}] * 300, sensor.times[900:1200])
    cases = {ago(days=9): "No reading", sensor.times[2]: "samples before", sensor.times[1199]: "has stood at"}
    for time, words in cases.items():
        lab = sensor.lab(words, time, 55)
        assert (lab["accepted"], lab["bias"]) == (False, 0)
        assert words in lab["reason"]
    future = {"sample_id": "a", "sampled_at": ago(hours=-1), "value": 55}
    assert "future" in refusal(api.post(f"{sensor.path}/labs", json=future))
    assert "value" in refusal(api.post(f"{sensor.path}/labs", json=future | {"value": "high"}))
    assert "no lab" in refusal(api.delete(f"{sensor.path}/labs/a/b"), 404)


def test_an_operator_can_freeze_resume_set_and_void(api):
    sensor = Sensor(api, delayed_model(api), gain=0.5)
    rows, times = live_rows(800), minutes(800)

    def run_until(end, error):
        served = sensor.read(rows[:end], times[:end])
        return sensor.lab(f"lab-{end}", times[end - 1], served[-1]["raw"] + error)

    assert run_until(400, 1)["bias"] == pytest.approx(0.5)
    assert sensor.act("freeze")["bias_frozen"]
    during = run_until(500, 2)
    assert (during["accepted"], during["bias"]) == (False, pytest.approx(0.5))
    assert sensor.act("void", start=times[390], end=times[410])["bias"] == pytest.approx(0.5)
    assert sensor.act("resume")["bias"] == 0
    assert run_until(600, 1)["bias"] == pytest.approx(0.5)
    assert sensor.act("set", value=2)["bias"] == 2
    assert run_until(700, 1)["bias"] == pytest.approx(1.5)
    assert "bias_limit" in refusal(api.post(f"{sensor.path}/bias", json={"action": "set", "value": 500}))
    assert "start and end" in refusal(api.post(f"{sensor.path}/bias", json={"action": "void"}))


def test_a_challenger_and_a_new_version_each_earn_a_bias_of_their_own(api):
    lines = plant_csv().decode().splitlines()
    high = [f"{line.rpartition(',')[0]},{float(line.rpartition(',')[2]) + 3}" for line in lines[1:]]
    other = api.train(api.upload("\n".join([lines[0], *high])))
    sensor, rows, times = Sensor(api, api.model, gain=0.5), api.rows(limit=20), minutes(20)
    sensor.read(rows, times)
    for place, (row, time) in enumerate(zip(rows, times, strict=True)):
        sensor.lab(place, time, row["rvp"])
    challenger = answer(api.put(f"{sensor.path}/challenger", json={"model_id": other["id"]}))["challenger"]
    assert challenger["bias"] == pytest.approx(-3, abs=0.3)
    assert challenger["unseen"]["labs"] == 20
    assert challenger["unseen"]["champion_rmse"] < challenger["unseen"]["challenger_rmse"]
    [now] = sensor.read([ROW])
    assert sensor.get()["latest"]["challenger"] == pytest.approx(now["value"], abs=0.4)
    sensor.act("set", value=1)
    promoted = sensor.deploy(other)
    assert (promoted["bias"], promoted["challenger"]) == (challenger["bias"], None)
    assert answer(api.post(f"{sensor.path}/rollback"))["bias"] == 1


def test_an_overdue_lab_and_a_long_stop_show_in_the_status(api):
    sensor, before = Sensor(api, api.model, lab_interval_seconds=8 * 3600), ago(days=5)
    [first] = sensor.read([ROW], [before])
    sensor.lab("before", before, first["raw"])
    times = minutes(3, datetime.now(UTC) - timedelta(minutes=1))
    assert codes(sensor.read([ROW] * 3, times)[-1]) == {"lab_overdue", "awaiting_labs"}
    sensor.lab("first", times[0], first["raw"])
    assert codes(sensor.predict([ROW])[0]) == {"awaiting_labs"}
    sensor.lab("second", times[1], first["raw"])
    assert sensor.read([ROW])[0]["status"] == "good"


def test_a_lab_file_enters_each_result_once(api):
    sensor = Fed(api, gain=0.5)
    results = [
        (sensor.times[place], round(sensor.served[place]["raw"] + 1, 3)) for place in range(400, 1500, 30)
    ]
    sensor.lab("typed", *results[0])
    file = "Sampled;RVP;Sulphur\n" + "".join(
        f"{time};{value};8\n".replace(".", ",") for time, value in results
    )
    for _ in range(2):
        told = answer(api.post(f"{sensor.path}/lab-file", files={"file": ("labs.csv", file)}))
        assert (told["labs"], told["already_known"], told["bias"]) == (37, 1, pytest.approx(1, abs=0.01))
        assert len(sensor.history()["labs"]) == 37
    assert "`column`" in refusal(api.post(f"{sensor.path}/lab-file", content=file.replace("RVP", "TVP")))


def test_a_lab_taken_while_an_input_read_nonsense_does_not_count(api):
    sensor, times = Sensor(api, api.model, gain=0.5), minutes(2)
    usual, _ = sensor.read([ROW, ROW | {"temp": -9999}], times)
    lab = sensor.lab("nonsense", times[1], usual["raw"])
    assert (lab["accepted"], lab["bias"], "-9999" in lab["reason"]) == (False, 0, True)


def test_late_readings_that_leave_a_lab_without_a_current_one_take_it_back(api):
    sensor, start = Sensor(api, untimed_model(api), gain=0.5), datetime.now(UTC) - timedelta(days=3)
    times = [(start + timedelta(minutes=after)).isoformat() for after in (0, 600, 1200, 1201, 1202, 1800)]
    [*_, last] = sensor.read(live_rows(3), times[:3])
    assert sensor.lab("early", times[5], last["raw"] + 0.1)["bias"] == pytest.approx(0.05)
    sensor.read(live_rows(2), times[3:5])
    assert sensor.get()["bias"] == 0

import numpy as np
import pytest

from softsense.tables import write_csv
from tests.harness import plant_csv, refusal
from tests.harness.api import answer

START = np.datetime64("2026-03-01T00:00", "us")


def delayed_plant(rows=1500):
    rng = np.random.default_rng(0)
    steam, feed, idle = (np.convolve(rng.normal(size=rows + 24), np.ones(5), "valid") for _ in range(3))
    rvp = 60 - 2 * steam[3:-17] + feed[20:] + rng.normal(0, 0.1, rows)
    return {"steam": 150 + steam[20:], "feed": 90 + feed[20:], "idle": idle[20:], "rvp": rvp}


def test_auto_is_the_default_and_its_model_explains_itself(api):
    dataset = api.upload(plant_csv(300, noise=np.random.default_rng(1).normal(size=300)))
    job = answer(api.post("/jobs", json={"dataset_id": dataset["id"], "target": "rvp"}), 202)
    model = api.read(f"/models/{api.wait_until(job, status='succeeded')['model_id']}")
    assert (model["method"], model["verdict"]["grade"], model["refit"]) == ("auto", "usable", True)
    assert model["metrics"]["test"]["rmse"] < 0.15 < model["verdict"]["baselines"]["linear"]
    inputs = {tag["name"]: tag for tag in model["inputs"]}
    assert set(inputs) == {"feed", "temp", "pressure"}
    assert inputs["temp"]["gain"] == pytest.approx(-6 * np.tanh(1) / 5, rel=0.1)
    assert inputs["temp"]["importance"] > 0.6

    report = api.read(f"/models/{model['id']}/report")
    errors = np.subtract(report["test"]["predicted"], report["test"]["actual"])
    assert np.sqrt(np.mean(errors**2)) == pytest.approx(model["metrics"]["test"]["rmse"])
    assert (np.diff(report["response_curves"][0]["estimates"]) < 0).all()
    assert {"lasso", "pls", "network"} <= {candidate["kind"] for candidate in report["candidates"]}
    assert len(api.history(job)["iteration"]) == len(report["candidates"]) + 1

    row = {"feed": 100, "temp": 163, "pressure": 10.2}
    told = answer(api.post(f"/models/{model['id']}/explain", json={"rows": [row]}))
    prediction = told["prediction"]
    assert prediction["lower"] < 55 - 6 * np.tanh(0.6) < prediction["upper"]
    assert told["contributions"][0]["name"] == "temp"
    assert told["baseline"] + sum(c["value"] for c in told["contributions"]) == pytest.approx(
        prediction["value"]
    )


@pytest.mark.parametrize("timed", [True, False])
@pytest.mark.slow
def test_a_dead_time_is_found_and_served_as_it_was_scored(api, timed):
    columns = delayed_plant()
    times = START + np.arange(1500) * np.timedelta64(60, "s") if timed else None
    dataset = api.upload(write_csv(columns, times))
    model = api.train(dataset, method="auto", sequence=not timed, refit=False)
    delays = {tag["name"]: (tag["delay_rows"], tag["delay_seconds"]) for tag in model["inputs"]}
    assert delays == {"steam": (17, 1020 if timed else None), "feed": (0, 0 if timed else None)}
    assert (model["history_rows"], model["sample_seconds"]) == (17, 60 if timed else None)

    page = api.read(f"/datasets/{dataset['id']}/rows", limit=1500)
    served = api.predict(model, page["rows"], times=page["times"])
    assert [p["reasons"][0]["code"] for p in served[:17]] == ["no_history"] * 17
    errors = np.array([p["value"] for p in served[1200:]]) - columns["rvp"][1200:]
    assert np.sqrt(np.mean(errors**2)) == pytest.approx(model["metrics"]["test"]["rmse"], rel=1e-9)
    assert api.predict(model, page["rows"][100:118])[-1]["value"] == pytest.approx(served[117]["value"])
    if timed:
        kept = [*range(130, 160), *range(100)][::-1]
        gapped = api.predict(model, [page["rows"][i] for i in kept], times=[page["times"][i] for i in kept])
        values = {row: prediction["value"] for row, prediction in zip(kept, gapped, strict=True)}
        assert (values[146], values[147]) == (None, pytest.approx(served[147]["value"]))


@pytest.mark.parametrize("method", ["linear", "pls"])
def test_a_linear_method_prints_an_equation_that_gives_its_predictions(api, method):
    model = api.train(method=method)
    row = api.rows()[5]
    assert model["equation"].startswith("rvp = ")
    assert eval(model["equation"].removeprefix("rvp = "), row) == pytest.approx(
        api.predict(model, [api.rows()[5]])[0]["value"]
    )


@pytest.mark.stack("embedded")
def test_a_column_that_gives_the_target_away_is_left_out_unless_named(api):
    rows = api.rows()
    dataset = api.upload(plant_csv(loss=[row["feed"] - row["rvp"] for row in rows]))
    model = api.train(dataset, method="linear")
    assert "loss" not in [tag["name"] for tag in model["inputs"]]
    assert [note["column"] for note in model["notes"] if note["code"] == "gives_target_away"] == ["loss"]
    assert api.train(dataset, method="linear", inputs=["feed", "loss"])["metrics"]["test"]["rmse"] < 1e-3


@pytest.mark.stack("embedded")
@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"method": "auto", "gain_signs": {"tmp": -1}}, "'temp'"),
        ({"method": "auto", "gain_signs": {"temp": 2}}, "-1 or 1"),
        (
            {"method": "auto", "gain_signs": {"temp": 1}, "formulas": {"r": "temp / feed"}},
            "through the formula",
        ),
        ({"method": "gdr", "gain_signs": {"temp": -1}}, "cannot obey"),
        ({"method": "auto", "published": True}, "marquardt"),
    ],
)
def test_what_a_method_cannot_do_is_refused(api, fields, words):
    assert words in refusal(api.post_job(**fields))

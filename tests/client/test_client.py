from datetime import UTC, datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pytest

import softsense
from softsense.client import JobFailed, Refused, connection, sensors
from softsense.core.simulator import steady_rows
from softsense.errors import Invalid
from tests.harness import ENDLESS, plant_csv

pytestmark = pytest.mark.stack("embedded")

OSLO = ZoneInfo("Europe/Oslo")


def plant():
    records = steady_rows()
    return pd.DataFrame(records.columns, index=pd.DatetimeIndex(records.times))


def test_a_frame_trains_and_predicts_as_the_exported_model_does(client, tmp_path):
    frame, heard = plant(), []
    model = client.train(
        frame, "rvp", method="marquardt", hidden=np.array([3]), progress=lambda *step: heard.append(step)
    )
    assert (model.verdict.grade, model.network.hidden) == ("usable", [3])
    assert heard[-1] == ("Training marquardt", 1.0)
    assert client.jobs.history(model.job_id).iteration[0] == 0

    frame.iloc[1, 0] = np.nan
    client.models.export(model, tmp_path / "model.json")
    expected = softsense.load(tmp_path / "model.json").predict(frame)
    assert [p["status"] for p in expected[:2]] == ["good", "bad"]
    for rows in (frame, pl.DataFrame(frame.to_dict("list")), frame.to_dict("records")):
        found = client.models.predict(model, rows)
        assert [(p.value, p.status) for p in found] == [(p["value"], p["status"]) for p in expected]
    assert client.models.predict(model, frame.iloc[0])[0].value == pytest.approx(expected[0]["value"])

    stored = len(client.datasets.list())
    scores = client.models.score(client.models.import_file(tmp_path / "model.json"), frame)
    assert scores["value"].to_list() == pytest.approx([p["value"] for p in expected])
    assert scores["time"].to_list() == frame.index.tz_localize("UTC").tolist()
    assert len(client.datasets.list()) == stored


@pytest.mark.parametrize("kind", ["pandas", "polars"])
def test_every_digit_gap_and_time_of_a_frame_arrives(client, kind):
    values = np.random.default_rng(0).normal(size=4).tolist()
    # Across the hour that Oslo's clocks repeat.
    times = [datetime(2025, 10, 25, 23, 30, 0, 250, UTC) + timedelta(hours=hour) for hour in range(4)]
    columns = {"a": values, "b": [1, None, 3, 4], "c": [np.nan, np.inf, 1.5, 2.5], "on": [True, False] * 2}
    columns["d"] = ["1.5", "Bad Input", None, "4"]
    if kind == "pandas":
        frame = pd.DataFrame(columns, index=pd.DatetimeIndex(times).tz_convert(OSLO)).astype({"b": "Int64"})
    else:
        frame = pl.DataFrame({"at": pl.Series(times).dt.convert_time_zone(OSLO.key), **columns})
    page = client.datasets.rows(client.datasets.upload(frame))
    assert page.times == times
    assert pl.DataFrame(page.rows).to_dict(as_series=False) == {
        "a": values,
        "b": [1, None, 3, 4],
        "c": [None, None, 1.5, 2.5],
        "on": [1, 0, 1, 0],
        "d": [1.5, None, None, 4],
    }


@pytest.mark.parametrize("zone", [None, OSLO])
def test_a_frame_of_numbers_is_read_the_same_with_or_without_text_beside_it(client, zone):
    rng = np.random.default_rng(1)
    values = rng.normal(size=(40, 4)) * 10.0 ** rng.integers(-12, 12, size=(40, 4))
    values[:, 1] = rng.integers(1000, 9999, 40) / 1000
    values[rng.random(values.shape) < 0.2] = values[0] = values[-1] = np.nan
    values[5, 0] = np.inf
    times = pd.date_range("2025-06-01", periods=40, freq="61500ms", tz=zone)
    frame = pd.DataFrame(values, times, columns=[0, 1.5, 'a,"b";c', "温度"])
    plain, mixed = client.datasets.upload(frame), client.datasets.upload(frame.assign(text="1,25"))
    assert (plain.file_name, mixed.file_name) == ("frame.csv", "frame.parquet")
    plain, mixed = client.datasets.rows(plain), client.datasets.rows(mixed)
    assert [row.pop("text") for row in mixed.rows] == [1.25] * 40
    assert plain == mixed
    np.testing.assert_array_equal(pd.DataFrame(plain.rows), np.where(np.isinf(values), np.nan, values))


def test_a_naive_time_is_read_in_the_zone_that_is_asked_for(client):
    dataset = client.datasets.upload(plant(), timezone="Asia/Tokyo", name="a & b?")
    assert dataset.time.start == plant().index[0].tz_localize("Asia/Tokyo")
    assert dataset.name == "a & b?"


def test_a_sensor_from_deployment_to_deletion(client, api, monkeypatch, tmp_path):
    monkeypatch.setattr(sensors, "PART_ROWS", 4)
    name, first, second = "client:rvp.é", api.model["id"], api.train(seed=1)["id"]
    assert client.sensors.deploy(name, first, gain=np.float32(0.5)).gain == 0.5
    now = pd.Timestamp.now(OSLO).floor("s")
    frame = pd.DataFrame(api.rows()[:10], index=pd.date_range(end=now, periods=10, freq="min"))
    answers = client.sensors.post_readings(name, frame)
    assert [a.raw for a in answers] == pytest.approx([p.value for p in client.models.predict(first, frame)])
    assert [p.time for p in client.sensors.history(name, start=frame.index[3]).predictions] == list(
        frame.index[3:]
    )
    assert client.sensors.feed(name, frame).total() == client.sensors.history(name).count == 10

    for sample_id in ("2026/03 #1?%41", ".."):
        lab = client.sensors.post_lab(name, sample_id, now.to_datetime64(), np.float64(answers[-1].raw + 0.4))
        assert (lab.sample_id, lab.sampled_at, lab.accepted) == (sample_id, now, True)
        assert client.sensors.predict(name, frame.tail(1))[0].value == pytest.approx(lab.raw + lab.bias)
        client.sensors.retract_lab(name, sample_id)
        assert client.sensors.history(name).labs == []
    assert client.sensors.upload_labs(name, frame[["rvp"]].iloc[[2, 5, 7]]).labs == 3
    assert client.sensors.bias(name, "set", value=Decimal("0.25")).bias == 0.25
    assert client.sensors.configure(name, gain=None).settings.gain is None

    client.sensors.challenge(name, second)
    with pytest.raises(Invalid, match="slash"):
        client.sensors.delete(f"{name}/challenger")
    assert client.sensors.get(name).challenger.model_id == second
    client.sensors.remove_challenger(name)
    assert client.sensors.deploy(name, second).version == 2
    assert client.sensors.rollback(name).model_id == first
    assert client.sensors.changes(name, 1)[0].action == "rollback"
    client.sensors.export(name, tmp_path / "history.csv")
    assert len(pd.read_csv(tmp_path / "history.csv")) == 10
    client.sensors.delete(name)
    assert name not in [sensor.name for sensor in client.sensors.list()]


def test_a_refusal_carries_the_servers_status_and_words_and_leaves_no_upload(client, api, tmp_path):
    (path := tmp_path / "plant.csv").write_bytes(plant_csv())
    before = client.datasets.list()
    with pytest.raises(Refused, match="'rvq' is not a column") as refused:
        client.train(path, "rvq")
    assert refused.value.status == 422
    assert client.datasets.list() == before
    for odd in ("?limit=1", "..", "#"):
        with pytest.raises(Refused, match="There is no model") as refused:
            client.models.export(odd, path)
        assert (refused.value.status, odd in refused.value.detail) == (404, True)
    assert path.read_bytes() == plant_csv()
    with pytest.raises(Invalid, match="max_seconds"):
        client.jobs.submit(api.dataset["id"], "rvp", max_seconds=np.nan)


def test_waiting_ends_with_a_timeout_or_with_the_jobs_fate(client, api):
    job = client.jobs.submit(api.dataset["id"], "rvp", **ENDLESS)
    with pytest.raises(TimeoutError):
        client.jobs.wait(job, timeout=0.01)
    client.jobs.cancel(job)
    with pytest.raises(JobFailed, match="was cancelled") as failed:
        client.jobs.wait(job)
    assert failed.value.job.status == "cancelled"


def test_a_comparison_ends_with_every_methods_curve(client, api):
    dataset = client.datasets.get(api.dataset["id"])
    comparison = client.compare(dataset, "rvp", ("marquardt", "bfgs"), max_iterations=5)
    assert (comparison.status, list(comparison.curves)) == ("succeeded", ["marquardt", "bfgs"])
    assert client.comparisons.list(1)[0].id == comparison.id
    assert client.models.report(comparison.jobs[0].model_id).test.actual


def test_a_list_follows_its_pages(client, api, monkeypatch):
    joined = client.datasets.join([client.datasets.reread(api.dataset["id"]), api.dataset["id"]])
    ids = [item["id"] for item in api.items("/datasets")]
    monkeypatch.setattr(connection, "PAGE_ITEMS", 2)
    assert [dataset.id for dataset in client.datasets.list()] == ids
    assert [dataset.id for dataset in client.datasets.list(3)] == [joined.id, *ids[1:3]]
    assert "marquardt" in [method.name for method in client.jobs.methods()]

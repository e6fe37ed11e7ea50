import numpy as np
import pytest

from softsense.core import simulator
from softsense.tables import write_csv
from tests.harness import ENDLESS, TAGS, plant_csv, refusal

START = np.datetime64("2026-03-01T00:00", "us")
MINUTE = np.timedelta64(60, "s")
pytestmark = pytest.mark.stack("embedded")


def used(model):
    return sum(part["rows"] for part in model["metrics"].values())


def inputs(model):
    return [tag["name"] for tag in model["inputs"]]


def said(model):
    return " ".join(note["message"] for note in model["notes"])


def minute_plant(rows=6000):
    """Noisy minute tags, and the rows and results of a lab every 100 minutes."""
    rng = np.random.default_rng(0)
    true = np.sin(np.arange(rows) / 170)
    sampled = np.arange(0, rows, 100)
    tags = {"temp": true + 0.2 * rng.normal(size=rows), "flow": rng.normal(size=rows)}
    return START + MINUTE * np.arange(rows), tags, sampled, (50 + 10 * true[sampled]).round(3)


def test_the_simulators_minute_tags_and_labs_train_a_model_together(api):
    tags, labs = (api.upload(write_csv(r.columns, r.times)) for r in simulator.minute_data(45, drift=0))
    model = api.train(tags, lab_dataset_id=labs["id"])
    assert used(model) == labs["rows"]
    assert model["metrics"]["test"]["r2"] > 0.7


def test_tags_are_averaged_before_each_lab_and_nothing_after_it_counts(api):
    times, tags, sampled, results = minute_plant()
    labs = api.upload(write_csv({"rvp": results}, times[sampled]))
    dataset = api.upload(write_csv(tags, times))
    model = api.train(dataset, lab_dataset_id=labs["id"])
    single = api.train(dataset, lab_dataset_id=labs["id"], window_seconds=0)
    assert model["metrics"]["test"]["rmse"] < 0.6 * single["metrics"]["test"]["rmse"]

    later = np.isin(np.arange(len(times)) % 100, range(1, 91))
    spoilt = api.upload(
        write_csv({name: np.where(later, -values, values) for name, values in tags.items()}, times)
    )
    assert api.train(spoilt, lab_dataset_id=labs["id"])["metrics"] == model["metrics"]

    page = api.read(f"/datasets/{dataset['id']}/rows", limit=6000)
    served = np.array([p["value"] for p in api.predict(model, page["rows"], times=page["times"])])
    errors = (served[sampled] - results)[-model["metrics"]["test"]["rows"] :]
    assert np.sqrt(np.mean(errors**2)) == pytest.approx(model["metrics"]["test"]["rmse"], rel=1e-9)
    assert api.predict(model, page["rows"][:1])[0]["status"] == "good"


@pytest.mark.parametrize("form", ["held", "lines", "sparse"])
def test_a_lab_column_in_the_tag_file_counts_each_sample_once(api, form):
    times, tags, sampled, results = minute_plant(5901)
    rows = np.arange(len(times))
    column = {
        "held": results[rows // 100],
        "lines": np.interp(rows, sampled, results).round(5),
        "sparse": np.where(rows % 100, np.nan, results[rows // 100]),
    }[form]
    dataset = api.upload(write_csv(tags | {"rvp": column}, times))
    assert used(api.train(dataset)) == 60
    assert used(api.train(dataset, target_kind="samples")) == (60 if form == "sparse" else 5901)


def test_equal_results_all_count_and_unusable_labs_are_counted_with_reasons(api):
    times, tags, sampled, results = minute_plant()
    tags["temp"][1000] = np.nan
    kept = np.r_[:2950, 3250:5750]
    dataset = api.upload(write_csv({name: values[kept] for name, values in tags.items()}, times[kept]))
    labs = api.upload(write_csv({"rvp": np.repeat(results[::4], 4)}, times[sampled]))
    model = api.train(dataset, lab_dataset_id=labs["id"])
    assert used(model) == 54
    assert "5 labs have no tag values" in said(model)
    assert "lack an input, most often 'temp'" in said(model)


def test_files_that_do_not_overlap_are_refused_with_both_ranges(api):
    labs = api.upload(write_csv({"rvp": np.arange(30.0)}, START - MINUTE * 10**6 + MINUTE * np.arange(30)))
    detail = refusal(api.post_job(lab_dataset_id=labs["id"]))
    assert "2026-03-01" in detail
    assert "2024-04-05" in detail


def test_a_lab_dataset_that_a_job_needs_cannot_be_deleted(api):
    labs = api.upload()
    job = api.submit(lab_dataset_id=labs["id"], **ENDLESS)
    assert job["id"] in refusal(api.delete(f"/datasets/{labs['id']}"), 409)


def test_tags_stored_on_change_are_held_up_to_an_age_or_drawn_as_lines(api):
    rng = np.random.default_rng(0)
    stored = np.r_[0:3000:100, 5000:6001:100]
    valve, sampled = rng.uniform(0, 10, len(stored)), np.arange(5, 6000, 33)
    points = [
        ("valve", stored, valve),
        ("rvp", sampled, np.interp(sampled, stored, valve) + rng.normal(0, 0.01, 182)),
    ]
    lines = [f"{tag},{START + MINUTE * t},{v}" for tag, ts, vs in points for t, v in zip(ts, vs, strict=True)]
    dataset = api.upload("\n".join(["tag,time,value", *lines]))
    held = api.train(dataset, target_kind="samples")
    assert used(held) == np.sum((sampled < 2900 + 480) | (sampled >= 5000))
    drawn = api.train(dataset, target_kind="samples", interpolation="linear", hold_seconds=6000)
    assert drawn["metrics"]["test"]["rmse"] < 0.1 < 1 < held["metrics"]["test"]["rmse"]


def test_useless_tags_are_left_out_with_a_note_unless_named(api):
    feed = np.array([row["feed"] for row in api.rows()])
    extra = {
        "half": np.where(np.arange(100) % 2, feed**2, np.nan),
        "flat": 7,
        "twin": feed,
        "row": np.arange(100),
        "total": np.cumsum(feed),
        "daily": np.cumsum(feed.reshape(4, 25), axis=1).ravel(),
    }
    dataset = api.upload(plant_csv(**extra))
    model = api.train(dataset)
    assert (inputs(model), used(model)) == (TAGS, 100)
    assert {note["column"] for note in model["notes"]} == set(extra)
    named = api.train(dataset, inputs=["temp", "half", "total"])
    assert (inputs(named), used(named)) == (["temp", "half", "total"], 50)


def test_periods_are_left_out_with_both_ends(api):
    model = api.train(exclude=[{"start": "2026-03-01T10:00:00", "end": "2026-03-01T21:00:00+02:00"}])
    assert used(model) == 90
    assert "10 rows lie in a period" in said(model)


def test_formulas_and_filters_live_in_the_model_so_callers_send_raw_tags(api):
    rows = api.rows()
    fields = {
        "formulas": {"ratio": "FEED / pressure", "squared": "ratio^2"},
        "filters": ["feed > 93", "rvp < 60"],
    }
    model = api.train(inputs=["temp"], **fields)
    assert inputs(model) == ["temp", "feed", "pressure"]
    assert used(model) == sum(row["feed"] > 93 and row["rvp"] < 60 for row in rows)
    usual = {"feed": 100, "temp": 160, "pressure": 10}
    answers = api.predict(
        model, [usual, usual | {"feed": 92}, usual | {"pressure": 0}, usual | {"feed": None}]
    )
    assert [p["status"] for p in answers] == ["good", "bad", "bad", "bad"]
    assert [p["value"] is None for p in answers] == [False, True, True, True]
    assert [(r["code"], r["tag"]) for r in answers[1]["reasons"]] == [("unit_down", "feed")]
    assert ("missing", "ratio") in [(r["code"], r["tag"]) for r in answers[2]["reasons"]]
    assert [r["code"] for r in answers[3]["reasons"]] == ["missing"]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"formulas": {"x": "feeed * 2"}}, "'feed'"),
        ({"formulas": {"x": "rvp * 2"}}, "uses the target"),
        ({"formulas": {"Feed": "temp * 2"}}, "name of its own"),
        ({"formulas": {"x": "exec('1')"}}, "not allowed"),
        ({"filters": ["feed > 1000"]}, "100 rows fail the filter feed > 1000"),
        ({"exclude": [{"start": "2026-03-02T00:00Z", "end": "2026-03-01T00:00Z"}]}, "before it starts"),
        ({"inputs": ["time"]}, "time column"),
    ],
)
def test_impossible_rows_are_refused_when_posted(api, fields, words):
    assert words in refusal(api.post_job(**fields))

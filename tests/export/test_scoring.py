import csv
import io

import numpy as np
import pytest

from softsense.services import columns, datasets, exchange, predictions, scoring
from softsense.tables import Column, Table
from tests.harness import plant_csv, refusal
from tests.harness.api import answer

NUMBERS = ("value", "lower", "upper")


def score(api, model, dataset):
    response = api.get(f"/models/{model['id']}/score", params={"dataset_id": dataset["id"]})
    assert (response.status_code, response.headers["content-type"]) == (200, "text/csv; charset=utf-8")
    return lines(response.content)


def lines(data):
    return list(csv.DictReader(io.StringIO(data.decode())))


def numbers(rows):
    return np.array([[row[name] or np.nan for name in NUMBERS] for row in rows], float)


def assert_same(scored, predicted):
    assert [line["status"] for line in scored] == [p["status"] for p in predicted]
    assert [line["reasons"].count(";") + bool(line["reasons"]) for line in scored] == [
        len(p["reasons"]) for p in predicted
    ]
    np.testing.assert_allclose(numbers(scored), numbers(predicted), rtol=1e-9)


@pytest.mark.stack("embedded")
def test_a_dataset_is_scored_as_its_rows_are_predicted(api, trained):
    for model, dataset, page in trained.values():
        scored = score(api, model, dataset)
        assert_same(scored, api.predict(model, **page))
        assert [line.get("time") for line in scored] == [
            time and time.replace("Z", "+00:00") for time in page["times"] or [None] * len(scored)
        ]


def test_tags_on_their_own_clocks_are_scored_as_in_training(api):
    rng, start = np.random.default_rng(0), np.datetime64("2026-03-01T00:00")
    steam = np.convolve(rng.normal(size=704), np.ones(5), "valid")
    # Stored on change: once in 20 minutes, which is longer than a sampled value may stand.
    feed = np.repeat(rng.normal(size=35), 20)
    rvp = np.roll(steam, 6) + 2 * feed + rng.normal(0, 0.05, 700)
    points = [("steam", steam, 1), ("feed", feed, 20), ("rvp", rvp, 1), ("idle", rng.normal(size=700), 1)]
    text = "tag,time,value\n" + "".join(
        f"{tag},{start + row},{values[row]}\n" for tag, values, step in points for row in range(0, 700, step)
    )
    dataset = api.upload(text)
    model = api.train(dataset, method="linear", refit=False)
    assert model["history_rows"] >= 6
    test = api.read(f"/models/{model['id']}/report")["test"]
    scored = numbers(score(api, model, dataset))[-len(test["times"]) :]
    np.testing.assert_allclose(scored.T, [test["predicted"], test["lower"], test["upper"]], rtol=1e-9)


@pytest.mark.xdist_group("embedded")
@pytest.mark.stack("embedded")
@pytest.mark.parametrize("own_clocks", [False, True])
def test_the_size_of_a_block_changes_nothing(db, exports, monkeypatch, own_clocks):
    rng = np.random.default_rng(0)

    def clock(rows):
        steps = rng.choice([0, 20, 60, 200, 900, 40_000], rows, p=[0.05, 0.3, 0.6, 0.03, 0.015, 0.005])
        return np.datetime64("2026-03-01", "us") + np.cumsum(steps).astype("m8[s]")

    clocks = [clock(400), clock(300)] if own_clocks else [clock(400)] * 2
    tags = [
        Column(
            name,
            np.where(rng.random(len(times)) < 0.02, np.nan, rng.normal(level, 3, len(times))),
            None,
            None,
            times if own_clocks else None,
        )
        for name, level, times in zip(("steam", "FEED"), (150, 90), clocks, strict=True)
    ]
    times = np.unique(np.concatenate(clocks)) if own_clocks else clocks[0]
    dataset = datasets.store(db, Table(tags, times, []), name="uneven")
    for kind in ("delays", "sequence", "averaged"):
        model = exchange.read(exports[kind]).model
        whole = lines(b"".join(scoring.score(db, model, dataset)))
        assert sum(line["status"] != "bad" for line in whole) > 100
        if not own_clocks:
            assert_same(
                whole,
                predictions.predict(model, columns.rows(db, dataset, 0, 999)["rows"], times.view(np.int64)),
            )
        with monkeypatch.context() as patch:
            patch.setattr(scoring, "MAX_BLOCK_ROWS", 13)
            patch.setattr(scoring, "PIECE_CELLS", 20)
            pieces = lines(b"".join(scoring.score(db, model, dataset)))
        assert [(p["time"], p["reasons"]) for p in pieces] == [(p["time"], p["reasons"]) for p in whole]
        np.testing.assert_allclose(numbers(pieces), numbers(whole), rtol=1e-9)


@pytest.mark.stack("embedded")
def test_a_missing_input_is_refused_before_any_line(api, trained):
    path = f"/models/{api.model['id']}/score"
    assert "input 'temp'" in refusal(api.get(path, params={"dataset_id": trained["delays"][1]["id"]}))
    assert "no dataset" in refusal(api.get(path, params={"dataset_id": "none"}), 404)
    assert answer(api.get(path), 422)


@pytest.mark.stack("embedded")
def test_the_name_of_a_tag_stays_text(api):
    dataset = api.upload(plant_csv(temp=["", *np.cos(np.arange(99))]).replace(b"temp", b'"=1+""2"",3"'))
    first = score(api, api.train(dataset), dataset)[0]
    assert (first["value"], first["status"], first["reasons"]) == ("", "bad", 'missing (=1+"2",3)')


@pytest.mark.stack("embedded")
def test_an_input_in_another_unit_is_refused(api):
    def upload(unit):
        return api.upload(plant_csv().replace(b"rvp\n", f"rvp\n,t/h,degC,{unit},kPa\n".encode()))

    model = api.train(upload("bar"))
    assert len(score(api, model, upload("BAR"))) == 100
    other = api.get(f"/models/{model['id']}/score", params={"dataset_id": upload("barg")["id"]})
    assert "takes it in bar" in refusal(other)

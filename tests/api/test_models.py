import json
import math
from contextlib import ExitStack, closing
from http.client import HTTPConnection

import pytest

from tests.harness import refusal

ROW = {"feed": 100.0, "temp": 160.0, "pressure": 10.0}


def test_a_prediction_has_the_published_shape(api):
    body = {"rows": [ROW], "times": ["2026-03-01T08:00:00Z"]}
    expected = {"status": "good"} | dict.fromkeys(("value", "lower", "upper"), pytest.approx(55, abs=1))
    assert api.post(f"/models/{api.model['id']}/predict", json=body).json() == {
        "model_id": api.model["id"],
        "predictions": [expected | {"reasons": []}],
    }


def test_a_datasets_rows_are_a_prediction_request(api):
    request = api.read(f"/datasets/{api.dataset['id']}/rows")
    assert [prediction["status"] for prediction in api.predict(api.model, **request)] == ["good"] * 100


def test_key_order_and_extra_keys_do_not_matter(api):
    plain, *others = api.predict(api.model, [ROW, dict(reversed(ROW.items())), ROW | {"note": "ok"}])
    assert [other["value"] for other in others] == pytest.approx([plain["value"]] * 2, rel=1e-12)


def test_a_row_without_a_reading_is_bad_and_names_the_tag(api):
    no_readings = [None, math.nan, math.inf, -math.inf, 10**400, "I/O Timeout", "NaN", True, [1], {}]
    rows = [ROW, {"feed": 100, "pressure": 10}, *(ROW | {"temp": value} for value in no_readings)]
    good, *bad = api.predict(api.model, rows)
    assert good["status"] == "good"
    for prediction in bad:
        assert (prediction["status"], prediction["value"]) == ("bad", None)
        assert [(reason["code"], reason["tag"]) for reason in prediction["reasons"]] == [("missing", "temp")]


def test_only_a_reading_beyond_the_margin_is_uncertain(api):
    highest = api.model["inputs"][1]["max"]
    near, far = api.predict(api.model, [ROW | {"temp": highest + 0.5}, ROW | {"temp": highest + 10}])
    assert (near["status"], far["status"]) == ("good", "uncertain")
    assert math.isfinite(far["value"])
    assert [(reason["code"], reason["tag"]) for reason in far["reasons"]] == [("out_of_range", "temp")]


def test_ten_thousand_rows_get_one_answer_each_in_order(api):
    values = [prediction["value"] for prediction in api.predict(api.model, api.rows() * 100)]
    assert values == pytest.approx([p["value"] for p in api.predict(api.model, api.rows())] * 100, rel=1e-12)
    assert api.predict(api.model, []) == []


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"rows": [{"feed": 100, "pressure": 10}]}, "input 'temp'"),
        ({"rows": [ROW], "times": []}, "1 rows but 0 times"),
        ({"rows": [ROW], "times": ["noon"]}, "times.0"),
        ({"rows": [[100, 160, 10]]}, "rows.0"),
        (ROW, "rows"),
    ],
)
def test_a_malformed_prediction_request_is_refused_with_its_cause(api, body, cause):
    assert cause in refusal(api.post(f"/models/{api.model['id']}/predict", json=body))


def test_a_deleted_model_stops_predicting_at_once(api):
    model = api.train()
    assert api.read("/models")["items"][0] == model
    assert api.predict(model, [ROW])
    assert api.delete(f"/models/{model['id']}").status_code == 204
    assert "no model" in refusal(api.post(f"/models/{model['id']}/predict", json={"rows": [ROW]}), 404)
    assert model not in api.items("/models")


@pytest.mark.stack("embedded")
def test_single_rows_that_arrive_together_get_what_each_would_alone(service, api):
    rows = [
        *api.rows(limit=70),
        {"feed": None, "temp": 160, "pressure": True},
        {"feed": 1e308, "temp": 9, "pressure": 9},
    ]
    alone = [api.predict(api.model, [row]) for row in rows]
    server = service.processes["serve"].handle
    with ExitStack() as stack:
        links = [stack.enter_context(closing(HTTPConnection("127.0.0.1", service.port))) for _ in rows]
        for link in links:
            link.request("GET", "/health/live")
            link.getresponse().read()
        api.predict(api.model, rows)
        server.suspend()
        for link, row in zip(links, rows, strict=True):
            link.request("POST", f"/api/v1/models/{api.model['id']}/predict", json.dumps({"rows": [row]}))
        server.resume()
        assert [json.load(link.getresponse())["predictions"] for link in links] == alone


@pytest.mark.stack("embedded")
def test_a_boolean_among_many_numbers_is_missing(api):
    rows = api.rows(limit=60)
    rows[7]["pressure"], rows[8]["pressure"] = True, 1
    assert [prediction["status"] for prediction in api.predict(api.model, rows)[6:9]] == [
        "good",
        "bad",
        "uncertain",
    ]

"""Values that break JSON encoders, float conversions or Postgres never break the service."""

import json
from urllib.parse import quote

import pytest

from softsense.core.solvers import METHODS
from softsense.services import methods
from softsense.services.job_request import JobRequest
from tests.harness import plant_csv
from tests.harness.sensors import Sensor

pytestmark = pytest.mark.slow

NUMBERS = ["NaN", "Infinity", "-Infinity", "1e999", "1e308", "5e-324", str(2**31), str(2**64), "9" * 400]
HERE = "<odd value>"

odd_json = pytest.mark.parametrize(
    "odd",
    [*NUMBERS, "9" * 5000, '"NaN"', r'"a\u0000b"', r'"\ud800"'],
    ids=lambda odd: f"{odd[:10]}{len(odd)}",
)


def spelt(body, odd):
    return json.dumps(body).replace(f'"{HERE}"', odd)


@odd_json
def test_anywhere_in_a_job_it_is_refused_or_the_job_ends_readably(api, odd):
    places = [{name: HERE} for name in JobRequest.model_fields]
    places += [{"hidden": [HERE]}, {"inputs": [HERE]}, {HERE: 1}, {"options": {HERE: 1}}]
    places += [
        {"method": method, "options": {name: HERE}}
        for method in METHODS
        for name in methods.describe(method).options
    ]
    usual = {"dataset_id": api.dataset["id"], "target": "rvp", "max_iterations": 2}
    responses = [api.post_text("/jobs", spelt(usual | place, odd)) for place in places]
    for place, response in zip(places, responses, strict=True):
        assert response.status_code in (202, 404, 422), place
        if response.is_success:
            job = api.read(f"/jobs/{response.json()['id']}", wait=50)
            assert job["status"] == "succeeded" or "diverged" in job["error"], place
            assert None not in api.history(job)["train_rmse"], place


@odd_json
def test_anywhere_in_a_prediction_request_it_is_refused_or_answered(api, odd):
    [row] = api.rows(limit=1)
    for body in (
        HERE,
        {"rows": HERE},
        {"rows": [HERE]},
        {"rows": [row | {"temp": HERE}]},
        {"rows": [dict.fromkeys(row, HERE)]},
        {"rows": [row | {HERE: 1}]},
        {"rows": [row], "times": [HERE]},
        {"rows": [row], "other": HERE},
    ):
        response = api.post_text(f"/models/{api.model['id']}/predict", spelt(body, odd))
        assert response.status_code in (200, 422), body
        for prediction in response.json().get("predictions", []):
            assert (prediction["value"] is None) == (prediction["status"] == "bad"), body


def test_in_any_query_it_is_refused_or_answered(api):
    job, paths = api.model["job_id"], api.read(f"{api.root}/openapi.json")["paths"]
    ids = {"dataset_id": api.dataset["id"], "job_id": job, "model_id": api.model["id"]}
    ids["name"] = Sensor(api, api.model).name
    queries = [
        (method, path.format(**ids), parameter["name"])
        for path in paths
        for method, operation in paths[path].items()
        for parameter in operation.get("parameters", [])
        if parameter["in"] == "query"
    ]
    assert queries
    for method, path, name in queries:
        for odd in ("NaN", "Infinity", "1e999", str(2**64), "a\0b"):
            file = plant_csv(3) if method == "post" else None
            response = api.request(method, f"{api.root}{path}?{name}={quote(odd)}", content=file)
            assert response.status_code in (200, 201, 404, 422), (path, name, odd)


def test_in_a_file_a_number_that_is_not_finite_is_missing(api):
    readings = [4 * row % 11 for row in range(95)]
    dataset = api.upload(plant_csv(temp=["NaN", "Infinity", "-inf", "1e999", "9" * 400, *readings]))
    assert dataset["columns"][1]["missing"] == 5
    assert api.train(dataset)["metrics"]["test"]["rows"] == 19


def test_the_largest_numbers_are_missing_or_if_kept_are_not_trained_on(api):
    file = plant_csv(temp=["1.7976931348623157e308"] * 99 + ["1.7e308"])
    assert api.upload(file)["columns"][1]["missing"] == 100
    dataset = api.upload(file, keep="all")
    assert dataset["columns"][1]["mean"] > 1e308
    assert "'temp' holds values beyond" in api.post_job(dataset).json()["detail"]


def test_a_file_may_have_any_name(api):
    name = b"a\0b\xff/../\xe6\xb8\xa9%22.csv"
    form = b'--x\r\nContent-Disposition: form-data; name="file"; filename="%b"\r\n\r\n%b\r\n--x--\r\n'
    headers = {"Content-Type": "multipart/form-data; boundary=x"}
    response = api.post("/datasets", content=form % (name, plant_csv()), headers=headers)
    assert response.status_code == 201
    assert api.get(f"/datasets/{response.json()['id']}/file").content == plant_csv()

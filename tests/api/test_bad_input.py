"""Each refusal names its cause, and stores nothing."""

import http.client
import json
from contextlib import closing

import pytest

from tests.harness import plant_csv, refusal, wait_for


@pytest.fixture
def refused(service, api):
    """Make a request that must be refused and store nothing, and give its `detail`."""
    assert api.model

    def refused(request, status=422):
        wait_for(lambda: service.stored()["datasets"] == len(api.items("/datasets")), "deletions to finish")
        before = service.stored()
        detail = refusal(request(), status)
        assert service.stored() == before
        return detail

    return refused


FILES = {
    "empty": (b"", "empty"),
    "blank": (b"\n \n", "empty"),
    "header only": (b"feed,temp,rvp\n", "only a header"),
    "picture": (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4, "not a table"),
    "json": (b'{"rows": [{"a": 1}]}', "not a table"),
    "prose": (b"Dear colleague\nthe data will follow\nnext week\n", "not a table"),
    "nul": (b"a,b\n1,2\n3,\0\n", "not a table"),
}


@pytest.mark.parametrize(("file", "cause"), FILES.values(), ids=FILES)
def test_a_file_without_data_is_told_why(api, refused, file, cause):
    assert cause in refused(lambda: api.post("/datasets", files={"file": ("plant.csv", file)}))
    assert cause in refused(lambda: api.post("/datasets", content=file))


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("timezone=Mars/Olympus", "time zone"),
        ("encoding=klingon", "encoding"),
        ("time_column=tiem", "'time'"),
        ("time_zone=UTC", "time_zone: unknown"),
    ],
)
def test_a_wrong_upload_option_is_named(api, refused, query, cause):
    assert cause in refused(lambda: api.post(f"/datasets?{query}", content=plant_csv()))


def test_a_malformed_form_is_told_how_to_send_the_file(api, refused):
    file = ("plant.csv", plant_csv())
    assert "-F file=@" in refused(lambda: api.post("/datasets", files={"upload": file}))
    assert "?name=" in refused(lambda: api.post("/datasets", files={"file": file}, data={"name": "x"}))
    assert "-F file=@" in refused(lambda: api.post("/datasets", files=[("file", file), ("file", file)]))
    for kind in ("multipart/form-data", "multipart/form-data; boundary=x"):
        headers = {"Content-Type": kind}
        assert "-F file=@" in refused(lambda h=headers: api.post("/datasets", content=file[1], headers=h))


JOBS = {
    "unknown target": ({}, {"target": "rpv"}, ["'rpv'", "nearest names are 'rvp'"]),
    "unknown input": ({}, {"inputs": ["presure"]}, ["'presure'", "nearest names are 'pressure'"]),
    "constant target": ({"rvp": 5}, {}, ["'rvp'", "constant", "100 rows"]),
    "constant while training": ({"rvp": [5] * 99 + [6]}, {}, ["'rvp'", "constant", "64 training rows"]),
    "text target": ({"rvp": "high"}, {}, ["'rvp'", "text", "100 rows"]),
    "target among inputs": ({}, {"inputs": ["temp", "rvp"]}, ["'rvp'", "among the inputs"]),
    "input twice": ({}, {"inputs": ["temp", "temp"]}, ["twice"]),
    "few rows": ({"rows": 8}, {}, ["'rvp'", "8 usable rows", "15 are needed"]),
    "few usable rows": (
        {"temp": [1, 2, 3] + [""] * 97},
        {"inputs": ["temp", "pressure"]},
        ["3 usable rows", "97 rows lack an input, most often 'temp'"],
    ),
    "all rows held back": ({}, {"test_rows": 100}, ["100 usable rows", "112 are needed"]),
    "too large for memory": (
        {},
        {"hidden": [10**5] * 2},
        ["limit for marquardt", "memory", "Reduce `hidden`"],
    ),
    "too large for arrays": (
        {},
        {"method": "taguchi", "hidden": [300]},
        ["1,093", "array", "Reduce `hidden`"],
    ),
    "unknown field": ({}, {"hiden": [3]}, ["hiden: unknown"]),
    "unknown method": ({}, {"method": "newton"}, ["marquardt", "taguchi"]),
    "unknown option": ({}, {"method": "gdr", "options": {"rate": 1}}, ["'rate'", "learning_rate"]),
    "option out of range": (
        {},
        {"method": "gdr", "options": {"learning_rate": 0}},
        ["learning_rate", "than 0"],
    ),
    "two test sizes": ({}, {"test_rows": 5, "test_fraction": 0.1}, ["not both"]),
}


@pytest.mark.parametrize(("columns", "fields", "causes"), JOBS.values(), ids=JOBS)
def test_an_impossible_job_is_refused_when_it_is_posted(api, refused, columns, fields, causes):
    dataset = api.upload(plant_csv(**columns)) if columns else api.dataset
    detail = refused(lambda: api.post_job(dataset, **fields))
    assert [cause for cause in causes if cause not in detail] == [], detail


def test_a_job_that_is_not_json_is_told_so(api, refused):
    assert "not valid JSON" in refused(lambda: api.post_text("/jobs", "{'target': 'rvp'}"))
    assert "Content-Type" in refused(lambda: api.post("/jobs", content="{}"))


def test_an_upload_over_a_gigabyte_is_refused_before_it_is_sent(service):
    before = service.api.items("/datasets")
    with closing(http.client.HTTPConnection("127.0.0.1", service.port, timeout=30)) as connection:
        connection.request("POST", "/api/v1/datasets", headers={"Content-Length": str(10**9 + 1)})
        response = connection.getresponse()
        assert response.status == 413
        assert "limit of 1,000,000,000 bytes" in json.load(response)["detail"]
    assert service.api.items("/datasets") == before


@pytest.mark.parametrize("rows", [50_001, 1_000_000])
def test_a_request_over_the_row_limit_is_told_the_limit(api, refused, rows):
    body = '{"rows": [' + ",".join(["{}"] * rows) + "]}"
    assert "50,000 rows" in refused(lambda: api.post_text(f"/models/{api.model['id']}/predict", body), 413)


@pytest.mark.parametrize("opening", ["[", '{"rows":'])
def test_deeply_nested_json_is_told_the_limit(api, refused, opening):
    for path in ("/jobs", f"/models/{api.model['id']}/predict"):
        assert "200 levels" in refused(lambda path=path: api.post_text(path, opening * 100_000))

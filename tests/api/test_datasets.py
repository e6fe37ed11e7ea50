import numpy as np
import pytest

from tests.harness import TAGS, plant_csv, refusal, wait_for


def test_an_upload_is_summarised(api):
    dataset = api.upload("time,a,b\n2026-03-01 08:00,1,10\n2026-03-01 09:00,2,20\n2026-03-01 10:00,6,30\n")
    assert (dataset["name"], dataset["rows"]) == ("plant", 3)
    assert dataset["time"] == {"start": "2026-03-01T08:00:00Z", "end": "2026-03-01T10:00:00Z"}
    assert [column["name"] for column in dataset["columns"]] == ["a", "b"]
    expected = {"name": "a", "unit": None, "count": 3, "missing": 0, "min": 1, "max": 6, "mean": 3}
    assert expected.items() <= dataset["columns"][0].items()
    assert api.read(f"/datasets/{dataset['id']}") == dataset
    assert api.read("/datasets")["items"][0] == dataset


def test_the_file_may_be_the_whole_body(api):
    response = api.post("/datasets", content="a,b\n1,2\n3,4\n", params={"name": "raw"})
    assert response.status_code == 201
    assert (response.json()["name"], response.json()["time"]) == ("raw", None)


def test_empty_and_text_cells_are_missing_values_that_are_counted_and_reported(api):
    dataset = api.upload("a,b\n1,1\n,2\nI/O Timeout,3\n4,4\n")
    assert [(column["count"], column["missing"]) for column in dataset["columns"]] == [(2, 2), (4, 0)]
    assert {(n["code"], n["column"]) for n in dataset["notes"]} == {
        ("status_text", "a"),
        ("empty_cells", "a"),
    }
    assert [row["a"] for row in api.rows(dataset)] == [1, None, None, 4]


def test_reading_options_are_obeyed(api):
    file = "at;°C\n01/02/2026 12:00;1,500\n02/02/2026 12:00;2,500\n".encode("cp1252")
    options = {"time_column": "at", "timezone": "Europe/Oslo", "day_first": True, "encoding": "cp1252"}
    dataset = api.upload(file, decimal=",", **options)
    assert api.read(f"/datasets/{dataset['id']}/rows", limit=1) == {
        "rows": [{"°C": 1.5}],
        "times": ["2026-02-01T11:00:00Z"],
    }


def test_a_file_of_many_chunks_comes_back_exactly(api):
    values = np.arange(140_000) / 8
    file = "".join(["a,b\n", *(f"{value},{-value}\n" for value in values)]).encode()
    dataset = api.upload(file)
    assert api.get(f"/datasets/{dataset['id']}/file").content == file
    across_a_chunk_boundary = api.rows(dataset, offset=2**17 - 5, limit=10)
    assert [row["a"] for row in across_a_chunk_boundary] == list(values[2**17 - 5 : 2**17 + 5])


def test_rows_are_paged_by_offset_and_limit(api):
    rows = api.rows()
    assert len(rows) == 100
    assert list(rows[0]) == [*TAGS, "rvp"]
    assert api.rows(offset=10, limit=5) == rows[10:15]
    assert api.rows(offset=98, limit=5) == rows[98:]
    assert api.rows(offset=100) == []


def test_a_deleted_dataset_is_gone_but_its_model_still_predicts(service, api):
    dataset = api.upload()
    model, rows, chunks = api.train(dataset), api.rows(dataset, limit=1), service.stored()["chunks"]
    assert api.delete(f"/datasets/{dataset['id']}").status_code == 204
    assert "no dataset" in refusal(api.get(f"/datasets/{dataset['id']}"), 404)
    assert "no dataset" in refusal(api.post_job(dataset), 404)
    assert dataset not in api.items("/datasets")
    assert api.predict(model, rows)[0]["status"] == "good"
    assert wait_for(lambda: service.stored()["chunks"] < chunks, "its space to be freed")


@pytest.mark.parametrize("status", ["queued", "running"])
def test_a_dataset_that_a_job_needs_cannot_be_deleted(api, status):
    dataset = api.upload(plant_csv())
    if status == "queued":
        api.start_long_job(), api.start_long_job()
    job = api.submit(dataset) if status == "queued" else api.start_long_job(dataset)
    assert f"Job {job['id']} is {status}" in refusal(api.delete(f"/datasets/{dataset['id']}"), 409)
    assert api.read(f"/datasets/{dataset['id']}") == dataset
    api.cancel(job)
    assert api.delete(f"/datasets/{dataset['id']}").status_code == 204

import pytest

from tests.harness import Service, plant_csv, refusal

pytestmark = pytest.mark.xdist_group("settings")


@pytest.fixture(scope="module")
def configured(tmp_path_factory):
    settings = {
        "timezone": "Asia/Tokyo",
        "allowed_hosts": "plant.example, other.example",
        "code_pages": "cp1251, cp1252",
        "max_upload_bytes": 20_000,
        "max_json_bytes": 1_000,
        "max_request_rows": 2,
    }
    with Service(tmp_path_factory.mktemp("configured"), **settings) as service:
        yield service.api


def test_times_without_an_offset_are_read_in_the_plants_zone(configured):
    assert configured.dataset["time"]["start"] == "2026-02-28T15:00:00Z"


def test_a_listed_host_name_is_served(configured):
    assert configured.get("/models", headers={"Host": "Other.example:8000"}).status_code == 200
    assert refusal(configured.get("/models", headers={"Host": "third.example"}), 403)


def test_an_upload_of_undeclared_length_is_cut_off_at_the_limit(configured):
    before = configured.items("/datasets")
    form = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\n'
    for opening, kind in ((b"", "text/csv"), (form, "multipart/form-data; boundary=x")):
        pieces = iter([opening, plant_csv(300)])
        response = configured.post("/datasets", content=pieces, headers={"Content-Type": kind})
        assert "SOFTSENSE_MAX_UPLOAD_BYTES" in refusal(response, 413)
    assert configured.items("/datasets") == before


def test_json_is_limited_in_bytes_and_in_rows(configured):
    predict = f"/models/{configured.model['id']}/predict"
    for path in ("/jobs", predict):
        assert "1,000 bytes" in refusal(configured.post(path, json={"target": "x" * 1000}), 413)
    assert "2 rows" in refusal(configured.post(predict, json={"rows": configured.rows(limit=3)}), 413)
    assert len(configured.predict(configured.model, configured.rows(limit=2))) == 2


def test_a_file_is_read_in_one_of_the_sites_code_pages(configured):
    file = "Температура верха;b\n1,5;2\n2,5;3\n".encode("cp1251")
    assert configured.upload(file)["columns"][0]["name"] == "Температура верха"
    wrong = configured.post("/datasets", content=file, params={"code_pages": "cyrillic-ish"})
    assert "cyrillic-ish" in refusal(wrong, 422)

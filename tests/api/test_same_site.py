import pytest

from tests.harness import plant_csv, refusal


@pytest.mark.parametrize("host", ["localhost", "localhost:8000", "127.0.0.1:8000", "[::1]:8000"])
def test_local_names_are_served(api, host):
    assert api.get("/models", headers={"Host": host, "Origin": f"http://{host}"}).status_code == 200


@pytest.mark.parametrize("host", ["other.example", "localhost.other.example", "127.0.0.1.other.example:80"])
def test_a_name_that_another_site_could_own_is_refused(api, host):
    assert "SOFTSENSE_ALLOWED_HOSTS" in refusal(api.get("/models", headers={"Host": host}), 403)


@pytest.mark.parametrize("origin", ["https://other.example", "null", "http://127.0.0.1:1"])
def test_another_sites_page_cannot_upload(api, origin):
    before = api.items("/datasets")
    response = api.post("/datasets", content=plant_csv(), headers={"Origin": origin})
    assert "another site" in refusal(response, 403)
    assert api.items("/datasets") == before


def test_another_site_may_link_to_the_page_but_not_load_or_frame_an_answer(api):
    foreign = {"Sec-Fetch-Site": "cross-site"}
    assert "another site" in refusal(api.get("/models", headers=foreign), 403)
    for url in (f"{api.root}/docs", "/models", "/nothing"):
        assert "frame-ancestors 'none'" in api.get(url).headers["content-security-policy"]
    assert api.get(f"{api.root}/docs", headers=foreign).status_code == 200

import pytest

from tests.harness.browser import chromium


def test_the_examples_work_one_after_another(api):
    paths = api.read(f"{api.root}/openapi.json")["paths"]

    def body(path, kind):
        return paths[f"/api/v1{path}"]["post"]["requestBody"]["content"][kind]

    file = body("/datasets", "text/csv")["example"]
    dataset = api.post("/datasets", content=file, headers={"Content-Type": "text/csv"}).json()
    [job] = body("/jobs", "application/json")["schema"]["examples"]
    job = api.wait_until(
        api.post("/jobs", json=job | {"dataset_id": dataset["id"]}).json(), status="succeeded"
    )
    [request] = body("/models/{model_id}/predict", "application/json")["schema"]["examples"]
    assert [p["status"] for p in api.predict({"id": job["model_id"]}, **request)] == ["good"]


@pytest.mark.stack("embedded")
@pytest.mark.slow
def test_the_docs_page_works_in_a_browser_without_any_other_site(service):
    requests, errors = [], []
    with chromium() as browser:
        page = browser.new_page()
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(f"{service.url}/docs")
        page.click("#operations-datasets-upload_dataset .opblock-summary-control")
        page.get_by_role("button", name="Try it out").click()
        with page.expect_response(f"{service.url}/api/v1/datasets") as upload:
            page.get_by_role("button", name="Execute").click()
        assert upload.value.status == 201
        page.click("#operations-jobs-create_job .opblock-summary-control")
        assert "the id of your dataset" in page.inner_text("#operations-jobs-create_job .body-param__example")
    assert [url for url in requests if not url.startswith((f"{service.url}/", "data:"))] == []
    assert errors == []

import pytest

from tests.harness import program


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
def test_the_docs_page_works_in_a_browser_without_any_other_site(service, tmp_path):
    from playwright.sync_api import sync_playwright

    browser = program("chromium", "chromium-browser", "google-chrome")
    offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    requests, errors = [], []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser, args=[offline]).new_page()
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
        page.screenshot(path=tmp_path / "docs.png", full_page=True)
    assert [url for url in requests if not url.startswith((f"{service.url}/", "data:"))] == []
    assert errors == []

import re

import pytest

from tests.harness import refusal


def test_the_health_checks_answer(api):
    for check in ("live", "ready"):
        assert api.read(f"{api.root}/health/{check}") == {"status": "ok"}


@pytest.mark.parametrize("path", ["/datasets", "/jobs", "/models"])
def test_a_list_is_paged_newest_first_without_gaps_or_repeats(api, path):
    made = [api.train(api.upload(), max_iterations=1) for _ in range(3)]
    key = {"/datasets": "dataset_id", "/jobs": "job_id", "/models": "id"}[path]
    first = api.read(path, limit=2)
    second = api.read(path, limit=1, cursor=first["next"])
    assert [item["id"] for item in first["items"] + second["items"]] == [m[key] for m in reversed(made)]
    whole = api.read(path, limit=1000)
    assert whole["next"] is None
    assert api.read(path, limit=len(whole["items"]))["next"] is None
    assert api.items(path, limit=7) == whole["items"]
    assert "limit" in refusal(api.get(path, params={"limit": 0}))


@pytest.mark.parametrize("unknown", ["nothing", "a%00b", "%ff", "9" * 400], ids=lambda text: text[:8])
def test_an_unknown_id_is_a_404_on_every_route(api, unknown):
    paths = api.read(f"{api.root}/openapi.json")["paths"]
    routes = [(method, path) for path in paths if "_id}" in path for method in paths[path]]
    assert routes
    for method, path in routes:
        url = api.root + re.sub(r"\{\w+\}", unknown, path)
        body = {} if path.endswith("/reread") else {"rows": []}
        assert "lists those that exist" in refusal(api.request(method, url, json=body), 404)


def test_an_unknown_route_or_method_is_a_problem_document(api):
    assert "/docs" in refusal(api.get("/nothing"), 404)
    assert refusal(api.put("/jobs"), 405)

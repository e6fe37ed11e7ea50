import json
import random
import re
from functools import reduce
from operator import getitem

import pytest

from softsense.errors import Invalid, TooLarge
from softsense.services import exchange
from tests.export.mutations import survives
from tests.harness import plant_csv, refusal
from tests.harness.api import answer

TREE = "model.features.formulas.ratio.tree"
ENSEMBLE = "model.estimator.regressor.ensembles.0"


@pytest.mark.slow
def test_an_import_is_the_same_model_under_a_new_id(api, shared_service, trained, exports):
    origin = shared_service(None)
    origin.start()
    for kind, (model, _, page) in trained.items():
        copy = answer(api.post("/models", content=exports[kind]), 201)
        assert copy["id"] != model["id"]
        assert api.read(f"/models/{copy['id']}") == model | {
            "id": copy["id"],
            "job_id": None,
            "dataset_id": None,
        }
        assert api.predict(copy, **page) == origin.api.predict(model, **page)
        assert api.read(f"/models/{copy['id']}/report") == origin.api.read(f"/models/{model['id']}/report")
        back = answer(
            origin.api.post("/models", content=api.get(f"/models/{copy['id']}/export").content), 201
        )
        assert origin.api.read(f"/models/{back['id']}/export")["model"] == json.loads(exports[kind])["model"]
        assert api.delete(f"/models/{copy['id']}").status_code == 204


@pytest.mark.stack("embedded")
def test_a_refused_import_stores_nothing(api, exports):
    before = api.read("/models", limit=1)
    assert "not an exported model" in refusal(api.post("/models", json=api.read("/jobs", limit=1)))
    assert "as JSON" in refusal(api.post("/models", content=exports["auto"][:-9]))
    assert "as JSON" in refusal(api.post("/models", content=b"[" * 5000))
    assert "larger than any model" in refusal(api.post("/models", content=b"[]," * 400_000), 413)
    assert api.read("/models", limit=1) == before


@pytest.mark.stack("embedded")
def test_the_name_of_a_download_is_harmless(api):
    target = '../"é"; $(x)'
    model = api.train(api.upload(plant_csv().replace(b"rvp", b'"../""\xc3\xa9""; $(x)"')), target)
    response = api.get(f"/models/{model['id']}/export")
    assert re.fullmatch(
        r'attachment; filename="(x|model)-\w+\.json"', response.headers["content-disposition"]
    )
    assert "format" in refusal(api.get(f"/models/{model['id']}/export", params={"format": "pickle"}))


def changed(export, path, value):
    data = json.loads(export)
    *steps, last = (int(step) if step.isdigit() else step for step in path.split("."))
    reduce(getitem, steps, data)[last] = value
    return json.dumps(data).encode()


@pytest.mark.xdist_group("embedded")
def test_a_refusal_names_the_field(exports):
    for path, value in [
        ("model.version", 2),
        ("model.script", "print(1)"),
        ("model.untrained", "no"),
        ("model.inputs", []),
        ("model.inputs.0.low", 1e9),
        ("model.target.name", "feed"),
        ("model.estimator.half_width", -1),
        ("model.estimator.hedge", [1.0]),
        ("model.estimator.novelty.axes", [[9, 9, 9, 9]]),
        ("model.estimator.novelty.axes", [[0, 0, 0, 0], [0]]),
        ("model.estimator.regressor.plane.0", float("nan")),
        ("model.estimator.regressor.plane.0", "1"),
        (f"{ENSEMBLE}.weights", [[1.0]]),
        (f"{ENSEMBLE}.network.hidden.0", 10**9),
        (f"{ENSEMBLE}.network.activation", "relu"),
        ("model.features.features.0.delay", 10**9),
        ("model.features.features.0.lag", -1),
        ("model.features.average", 0),
        ("model.features.filters.0.tree", ["add", "feed", 1]),
        (TREE, ["eval", "feed"]),
        (TREE, ["log", "feed", "temp"]),
        (TREE, ["negative", ["less", "feed", "temp"]]),
        (TREE, ["add", 1, 2]),
        (TREE, reduce(lambda tree, _: ["log", tree], range(50), "feed")),
        (TREE, reduce(lambda tree, _: ["add", tree, tree], range(10), "feed")),
        ("summary.target", "other"),
        ("summary.inputs", []),
        ("summary.history_rows", 3),
        ("summary.verdict.grade", "superb"),
        ("summary.metrics.test.rows", 10**30),
        ("report.test.actual.0", float("inf")),
    ]:
        with pytest.raises(Invalid, match=f"refused. {re.escape(path)}[:.]"):
            exchange.read(changed(exports["network"], path, value))


@pytest.mark.xdist_group("embedded")
def test_a_window_that_would_take_too_long_is_refused(exports):
    features = [{"source": "feed", "delay": 40_000, "lag": 0}] * 1000
    with pytest.raises(Invalid, match="features times samples"):
        exchange.read(changed(exports["delays"], "model.features.features", features))
    with pytest.raises(TooLarge):
        exchange.read(changed(exports["delays"], "report.test.actual", [0] * 4_000_000))


@pytest.mark.xdist_group("embedded")
def test_a_damaged_export_is_refused_or_works(trained, exports):
    rng = random.Random(0)
    outcomes = [
        survives(exports[kind], page, rng) for kind, (_, _, page) in trained.items() for _ in range(60)
    ]
    assert 0 < sum(outcomes) < len(outcomes) / 2

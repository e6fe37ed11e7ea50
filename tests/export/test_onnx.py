import json
from collections import Counter

import numpy as np
import onnx
import pytest

from softsense.core import formula, soundness
from softsense.onnx_export import features, to_onnx
from tests.core.plants import curved, run
from tests.export.made_up import assert_same, random_model, run_onnx


def test_every_operation_of_a_formula_has_a_translation():
    assert features.SAME.keys() | features.COMPOSED.keys() == formula.OPERATIONS.keys()


def test_random_models_give_the_same_numbers_and_statuses_under_onnxruntime():
    statuses = Counter()
    for seed in range(80):
        rng = np.random.default_rng(seed)
        model = random_model(rng)
        soundness.check(model)
        values = rng.uniform(0.78, 3, (len(model.inputs), 300))
        odd = rng.random(values.shape) < 0.03
        values[odd] = rng.choice([np.nan, np.nan, np.inf, -np.inf, 0, 1, -1, 4, 1000], odd.sum())
        values[:, -1] = 1e200
        with np.errstate(all="ignore"):
            ours = model.predict(values, model.features.history(values, np.arange(300) * model.features.step))
        data = to_onnx(model, "usable")
        onnx.checker.check_model(data, full_check=True)
        assert_same(run_onnx(data, values.T), ours, 1e-7)
        statuses.update(prediction["status"] for prediction in ours)
    assert min(statuses[status] for status in ("good", "uncertain", "bad")) > 1000


@pytest.mark.parametrize(("unit", "level"), [(1e-60, 0), (1e60, 0), (1, 1e9)])
def test_no_step_passes_through_single_precision(unit, level):
    columns = {name: level + unit * values for name, values in curved().items() if name in "ay"}
    model = run(columns)[0].model
    values = columns["a"][None]
    assert_same(
        run_onnx(to_onnx(model, "weak"), values.T), model.predict(values), 1e-9 * np.ptp(columns["y"])
    )


@pytest.mark.stack("embedded")
def test_a_trained_model_matches_the_service_and_describes_its_input(api, trained):
    for kind, (model, _, page) in trained.items():
        response = api.get(f"/models/{model['id']}/export", params={"format": "onnx"})
        assert response.headers["content-disposition"] == f'attachment; filename="rvp-{model["id"]}.onnx"'
        facts = {p.key: json.loads(p.value) for p in onnx.load_from_string(response.content).metadata_props}
        assert facts["inputs"] == [tag["name"] for tag in model["inputs"]]
        assert facts["sample_seconds"] == model["sample_seconds"]
        assert (facts["window_rows"] > 1) == (kind in ("delays", "sequence", "averaged"))
        values = np.array([[row[tag] for tag in facts["inputs"]] for row in page["rows"]], float)
        assert_same(run_onnx(response.content, values), api.predict(model, **page), 1e-7)

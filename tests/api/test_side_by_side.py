import numpy as np
import pytest

from tests.harness import refusal


def test_models_are_judged_only_on_the_test_rows_that_they_share(api):
    short, long = api.train(test_rows=10), api.train(test_rows=30)
    shared = api.read("/side-by-side", model_id=[long["id"], short["id"]])
    assert shared["times"] == api.read(f"/models/{short['id']}/report")["test"]["times"]
    test = api.read(f"/models/{long['id']}/report")["test"]
    errors = np.subtract(test["predicted"], test["actual"])[-10:]
    assert [model["metrics"]["rmse"] for model in shared["models"]] == pytest.approx(
        [np.mean(errors**2) ** 0.5, short["metrics"]["test"]["rmse"]]
    )


def test_models_of_different_targets_share_no_rows(api):
    shared = api.read("/side-by-side", model_id=[api.model["id"], api.train(target="temp")["id"]])
    assert shared["actual"] == []
    assert [model["metrics"]["rmse"] for model in shared["models"]] == [None, None]
    assert "no model" in refusal(api.get("/side-by-side", params={"model_id": "nothing"}), 404)

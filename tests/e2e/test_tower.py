"""Real lab vapour pressures from a distillation tower, through the public routes."""

import numpy as np
import pytest

from tests.harness import public_file

TARGET, TEST_ROWS = "VapourPressure", 94
# The test RMSE of Kevin Dunn's line on TempC2, fitted to the same first 159 rows.
PUBLISHED_RMSE = 4.18


@pytest.fixture
def tower(api):
    return api.upload(public_file("plants/distillation-tower.csv"))


@pytest.mark.parametrize("method", ["marquardt", "gdr", "taguchi"])
def test_each_method_learns_and_reports_the_error_of_its_predictions(api, tower, method):
    model = api.train(tower, TARGET, method=method, test_rows=TEST_ROWS)
    rows = api.rows(tower)[-TEST_ROWS:]
    labs = np.array([row[TARGET] for row in rows])
    errors = np.array([prediction["value"] for prediction in api.predict(model, rows)]) - labs
    reported = model["metrics"]["test"]
    assert reported["rows"] == TEST_ROWS
    assert reported["rmse"] == pytest.approx(np.sqrt(np.mean(errors**2)), rel=1e-9)
    assert reported["mae"] == pytest.approx(np.abs(errors).mean(), rel=1e-9)
    assert reported["rmse"] < labs.std()


def test_the_defaults_beat_the_published_line_for_four_of_five_seeds(api, tower):
    models = [api.train(tower, TARGET, test_rows=TEST_ROWS, seed=seed) for seed in range(5)]
    errors = [model["metrics"]["test"]["rmse"] for model in models]
    assert sum(error < PUBLISHED_RMSE for error in errors) >= 4, errors

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import check_estimator

from softsense.core.simulator import steady_rows
from softsense.sklearn import SoftSensorRegressor


def plant():
    frame = pd.DataFrame(steady_rows().columns)
    return frame, frame.pop("rvp")


def test_it_passes_scikit_learns_checks():
    """With the quickest method, since the checks fit it over a hundred times. Some have only 10 rows."""
    regressor = SoftSensorRegressor("marquardt", validation_fraction=0)
    results = check_estimator(regressor, on_fail=None, on_skip=None)
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}
    assert sum(r["status"] == "passed" for r in results) > 40


@pytest.mark.stack("embedded")
def test_it_gives_the_model_that_the_service_gives(api):
    tags = pd.DataFrame(api.rows())
    actual = tags.pop("rvp")
    regressor = SoftSensorRegressor("marquardt", hidden=(4,), test_fraction=0.2, random_state=7).fit(
        tags, actual
    )
    tags.iloc[0, 0], tags.iloc[1, 0] = np.nan, 1000
    served = api.predict(api.train(hidden=[4], seed=7), tags.to_dict("records"))
    assert regressor.predict(tags) == pytest.approx(
        np.array([p["value"] for p in served], float), nan_ok=True
    )
    assert [p["status"] for p in regressor.assess(tags)] == [p["status"] for p in served]
    assert [p["status"] for p in served[:2]] == ["bad", "uncertain"]


def test_the_default_search_learns_from_rows_with_gaps():
    tags, actual = plant()
    tags.iloc[::9, 2] = np.nan
    regressor = SoftSensorRegressor().fit(tags[:60], actual[:60])
    assert regressor.metrics_["train"].rows == 53
    assert regressor.score(tags[60:].dropna(), actual[tags[60:].dropna().index]) > 0.9


def test_a_sequence_lets_it_find_a_delay():
    tags = np.random.default_rng(0).normal(size=(150, 2))
    actual = np.roll(tags[:, 0], 2)
    found = SoftSensorRegressor("linear", sequence=True).fit(tags, actual).predict(tags)
    assert np.isnan(found[:2]).all()
    assert found[50:] == pytest.approx(actual[50:], abs=0.1)


def test_a_grid_may_hold_numpy_numbers():
    grid = {"hidden": [(np.int64(2),), (3,)], "max_iterations": np.array([20])}
    assert GridSearchCV(SoftSensorRegressor("marquardt"), grid, cv=2).fit(*plant()).best_score_ > 0.8


@pytest.mark.parametrize(
    ("parameters", "words"),
    [({"method": "magic"}, "no such method"), ({"hidden": [0]}, "hidden"), ({"gain_signs": {"x": 1}}, "'x'")],
)
def test_a_bad_parameter_is_named(parameters, words):
    with pytest.raises(ValueError, match=words):
        SoftSensorRegressor(**parameters).fit(*plant())

import numpy as np
import pytest

from softsense.core.simulator import TAGS, TARGET, steady_rows
from tests.core.plants import curved, run


@pytest.fixture(scope="module")
def model():
    return run(curved())[0].model


def predict(model, a, b, c):
    [prediction] = model.predict(np.array([[a], [b], [c]], float))
    return prediction["status"], [(reason["code"], reason["tag"]) for reason in prediction["reasons"]]


def test_a_row_just_past_the_training_range_is_good(model):
    assert predict(model, 111, 0, 0) == ("good", [])


def test_a_row_past_the_margin_is_uncertain_and_names_the_tag(model):
    assert predict(model, 100, 0, -1.5) == ("uncertain", [("out_of_range", "c")])


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_a_missing_input_makes_only_its_own_row_bad(model, value):
    bad, good = model.predict(np.array([[value, 100], [0, 0], [0, 0]]))
    assert (bad["status"], bad["value"], bad["reasons"][0]["tag"]) == ("bad", None, "a")
    assert good["value"] == pytest.approx(50, abs=1)


def test_the_largest_numbers_give_no_confident_or_infinite_value(model):
    for prediction in model.predict(np.array([[1e308, 1e308], [1e308, -1e308], [-1e308, 0]])):
        assert prediction["status"] != "good"
        assert prediction["value"] is None or np.isfinite(prediction["value"])


def test_a_tag_that_never_moved_in_training_has_no_effect_but_is_doubted():
    model = run(curved() | {"c": np.r_[np.full(190, 0.1), np.ones(10)]})[0].model
    same, moved = model.predict(np.array([[100, 100], [0, 0], [0.1, 1]]))
    assert same["value"] == pytest.approx(moved["value"])
    assert (same["status"], moved["status"]) == ("good", "uncertain")


def test_later_rows_of_a_steady_process_are_good():
    statuses = []
    for seed in range(5):
        columns = steady_rows(1276, seed).columns
        model = run({tag: columns[tag][:276] for tag in TAGS} | {"y": columns[TARGET][:276]})[0].model
        statuses += [p["status"] for p in model.predict(np.array([columns[tag][276:] for tag in TAGS]))]
    assert statuses.count("good") > 0.97 * len(statuses)


def test_a_model_whose_time_ran_out_before_it_learnt_anything_is_never_good():
    assert predict(run(curved(), max_seconds=1e-9)[0].model, 100, 0, 0) == (
        "uncertain",
        [("weak_model", None)],
    )

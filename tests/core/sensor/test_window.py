from dataclasses import replace

import numpy as np
import pytest

from softsense.core.examples import Examples
from softsense.core.features import Feature, FeatureSet
from softsense.core.fit import fit
from softsense.core.plan import make_plan
from softsense.core.recipe import Recipe
from softsense.core.sensor.upkeep import learn
from softsense.core.sensor.window import Reader
from softsense.core.series import HOUR, MINUTE, SECOND
from softsense.core.training import Watch

FEATURES = (Feature("a", 4), Feature("b", 2, 3.0), Feature("c"))


@pytest.fixture(scope="module")
def plain():
    a, b, c, noise = np.random.default_rng(0).normal(size=(4, 200))
    plan = make_plan(
        Examples.of_columns({"a": a, "b": b, "c": c, "y": a + b + c + noise / 9}, "y"), Recipe("marquardt")
    )
    fitted = fit(plan, Watch())
    return Reader(fitted.model, learn(plan, fitted)[0])


def delayed(plain, timed):
    features = FeatureSet(FEATURES, step=MINUTE if timed else SECOND, timed=timed)
    return replace(plain, model=replace(plain.model, features=features))


def faulty(seed, count=400):
    rng = np.random.default_rng(seed)
    times = rng.choice([MINUTE, MINUTE // 2, 3 * HOUR], count, p=[0.8, 0.19, 0.01]).cumsum()
    values = rng.normal(size=(3, count))
    for tag, start in zip(rng.integers(3, size=12), rng.integers(count, size=12), strict=True):
        values[tag, start : start + rng.choice([1, 3, 90])] = rng.choice([np.nan, np.nan, 0.5, 0.5, 9])
    return times, values


@pytest.mark.parametrize("timed", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_a_prediction_depends_on_its_window_alone(plain, timed, seed):
    reader, (times, values) = delayed(plain, timed), faulty(seed)
    for row, whole in enumerate(reader.predict(times, values, np.arange(len(times)))):
        reached = np.searchsorted(times, times[row] - reader.reach, side="right") - 1
        window = slice(max(0, min(reached, row - reader.rows)), row + 1)
        [alone] = reader.predict(times[window], values[:, window], np.array([row - window.start]))
        assert (alone["reasons"], alone["value"]) == (whole["reasons"], pytest.approx(whole["value"]))


@pytest.mark.parametrize("seed", range(5))
def test_it_agrees_with_the_model_and_doubts_every_number_that_the_model_lacks(plain, seed):
    reader, (times, values) = delayed(plain, timed=True), faulty(seed)
    batch = reader.model.predict(values, reader.model.features.history(values, times))
    for live, stateless in zip(reader.predict(times, values, np.arange(len(times))), batch, strict=True):
        if stateless["value"] is not None:
            assert live["value"] == pytest.approx(stateless["value"])
        elif live["value"] is not None:
            assert "held" in [reason["code"] for reason in live["reasons"]]


def test_a_model_that_counts_rows_does_not_count_across_a_pause(plain):
    times = MINUTE * np.r_[0:30, 300:330]
    served = delayed(plain, timed=False).predict(times, np.tile(np.arange(60) / 99, (3, 1)), np.arange(60))
    assert [prediction["value"] is None for prediction in served] == ([True] * 11 + [False] * 19) * 2


def test_nothing_is_bridged_when_most_tags_go_at_once(plain):
    values = np.array([[0.1, np.nan, np.nan], [0.2, 0.3, np.nan], [0.3, 0.1, 0.2]])
    served = plain.predict(MINUTE * np.arange(3), values, np.arange(3))
    assert [prediction["status"] for prediction in served] == ["good", "uncertain", "bad"]


def doubts(reader, values, code):
    served = reader.predict(MINUTE * np.arange(values.shape[1]), values, np.arange(values.shape[1]))
    return np.array([any(r["code"] == code for r in prediction["reasons"]) for prediction in served])


def calm_values():
    return np.random.default_rng(0).normal(size=(3, 200)) / 9


def test_dropouts_do_not_hide_a_frozen_tag(plain):
    values = calm_values()
    values[0, 20:] = 0.5
    values[0, 25::8] = np.nan
    frozen = doubts(plain, values, "frozen")
    assert frozen[82:].all()
    assert not frozen[:80].any()


def test_a_frozen_tag_is_doubted_until_it_has_left_the_delays(plain):
    values = calm_values()
    values[1, 50:100] = 0.5
    assert np.flatnonzero(doubts(delayed(plain, timed=True), values, "frozen")).tolist() == [*range(60, 111)]


def test_a_tag_that_stood_just_too_long_and_moves_on_gently_is_trusted_at_once(plain):
    values = calm_values()
    values[1, 50:63] = values[1, 63] + 0.01
    assert np.flatnonzero(doubts(delayed(plain, timed=True), values, "frozen")).tolist() == [60, 61, 62]


def test_a_spike_is_doubted_while_it_moves_the_estimate(plain):
    reader, values = delayed(plain, timed=True), calm_values()
    values[1, 100] = 9
    doubted = doubts(reader, values, "out_of_range")
    assert doubted[102:108].all()
    assert not doubted[[99, 101, *range(112, 200)]].any()

"""What a search finds. Most of these use `linear`, which shares the staging of `auto` and is much quicker."""

import numpy as np
import pytest

from benchmarks.data import as_columns, in_time, simulated_fcc
from softsense.core import explain, simulator
from softsense.core.examples import Examples
from softsense.core.features import Feature
from softsense.core.series import HOUR
from tests.core.search import plants
from tests.core.search.plants import MINUTE, NOISE, every, train

TRUE_DELAYS = {Feature("x0", 7), Feature("x1", 2, 4)}
SHORT = {"max_delay_seconds": 20 * 60}


def error(fitted):
    return fitted.metrics["test"].rmse / NOISE


def test_curvature_is_learnt_from_the_inputs_that_matter(rng):
    fitted = train(plants.bent(rng, 400, tags=5), test_rows=200, hidden=(6,), max_iterations=10)
    assert error(fitted) < 1.4 < 3 < fitted.verdict.baselines.linear / NOISE
    assert fitted.model.features.tags == ["x0", "x1", "x2"]


@pytest.mark.parametrize(("rows", "tags"), [(25, 5), (25, 1), (60, 200)])
def test_few_rows_suffice_even_among_more_tags(rng, rows, tags):
    fitted = train(plants.straight(rng, rows + 200, tags), "linear", test_rows=200)
    assert error(fitted) < 1.4
    assert len(fitted.model.inputs) <= 8


def test_dead_times_and_lags_are_found_beside_gaps_and_holes(rng):
    columns, kept = plants.delayed(rng, 900), np.arange(900) % 300 < 250
    columns["x0"][rng.random(900) < 0.03] = np.nan
    examples = in_time(
        {name: values[kept] for name, values in columns.items()}, MINUTE * np.arange(900)[kept]
    )
    fitted = train(examples, "linear", options=SHORT)
    assert set(fitted.model.features.features) >= TRUE_DELAYS
    assert error(fitted) < 1.2
    assert not fitted.lesson.distrusted
    assert not set(fitted.estimates["train"][0].tolist()) & set(range(250, 260))


def test_the_main_delay_is_found_from_sparse_labs():
    examples = simulated_fcc(60)
    fitted = train(examples, "linear", options={"max_delay_seconds": 40 * 60})
    effect = explain.Probe(fitted.model, examples, fitted.lesson.learnt.rows).effects()["top_pressure"]
    assert effect.gain > 0
    assert effect.delay + effect.lag == pytest.approx(sum(simulator.DYNAMICS["top_pressure"]), abs=15)


def test_no_past_is_used_by_a_static_plant_or_with_coarse_samples(rng):
    for examples in (
        every(MINUTE, plants.straight(rng, 400, 4, 10)),
        every(24 * HOUR, plants.delayed(rng, 300)),
    ):
        assert train(examples, "linear").model.features.history_rows == 0


def test_wrong_labs_and_a_shutdown_are_listed_and_do_no_harm(rng):
    columns = plants.straight(rng, 400)
    columns["y"][[5, 80, 200]] *= [10, 0.1, 1.2]
    for name in ("x0", "x1", "x5", "y"):
        columns[name][100:130] = rng.random(30)
    fitted = train(columns, "linear")
    assert sorted(fitted.lesson.distrusted) == [5, 80, *range(100, 130), 200]
    assert error(fitted) < 1.2
    assert fitted.verdict.baselines.mean < 1.3 * columns["y"][201:].std()


def test_results_on_a_detection_limit_do_not_make_the_others_look_wrong(rng):
    columns = plants.straight(rng, 200, 3)
    columns["y"] = np.maximum(columns["y"], 50.5)
    assert len(train(columns, hidden=(2,), max_iterations=10).lesson.distrusted) <= 2


@pytest.mark.parametrize("method", ["auto", "linear", "pls"])
def test_gain_signs_hold_everywhere_against_the_data(rng, method):
    x = plants.wander(rng, 2, 300, 3)
    columns = plants.table(rng, x, np.sin(2 * np.roll(x[0], 2)) - np.roll(x[0], 4) + np.tanh(2 * x[1]))
    signs, options = {"x0": -1, "x1": 1}, {"max_delay_seconds": 5}
    model = train(
        in_time(columns), method, gain_signs=signs, options=options, refit=True, hidden=(3,), max_iterations=8
    ).model
    assert model.features.history_rows
    points = rng.uniform(95, 105, (len(model.seen), 500))
    for place, feature in enumerate(model.features.features):
        moved = points + 0.3 * np.eye(len(points))[:, [place]]
        rise = model.estimator.estimate(moved).values - model.estimator.estimate(points).values
        assert (signs[feature.source] * rise >= -1e-9).all()


def test_a_gain_that_control_has_turned_is_not_learnt_against_its_sign(rng):
    columns = plants.closed_loop(rng)
    free, signed = (explain.equation(train(columns, "pls", gain_signs=s).model)[1] for s in ({}, {"x0": -1}))
    assert free[Feature("x0")] > 0 >= signed.get(Feature("x0"), 0)


def test_a_column_in_an_exact_sum_is_left_out_among_more_tags_than_rows(rng):
    rows = np.round(90 + plants.collinear(rng, 120, 80).T, 1)
    rows[:, -2] = rows[:, 0] - rows[:, -1]
    examples = Examples.of_columns(as_columns(rows), "y")
    fitted = train(examples, "linear")
    assert list(fitted.lesson.inputs_left_out) == ["x118"]
    assert fitted.verdict.baselines.linear > 0.3


def test_a_plant_that_drifts_past_its_training_rows_is_followed_about_as_a_plane_would(rng):
    x = plants.collinear(rng, 4, 300, 10)
    x[0] += np.linspace(0, 8, 300)
    fitted = train(
        plants.table(rng, x, x[0] + np.tanh(2 * x[1])), test_rows=120, hidden=(3,), max_iterations=10
    )
    assert fitted.metrics["test"].rmse < 1.2 * fitted.verdict.baselines.linear

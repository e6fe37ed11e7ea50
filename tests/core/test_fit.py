import json
from dataclasses import replace

import numpy as np
import pytest

from softsense.core import model_file
from softsense.core.errors import Untrainable
from softsense.core.examples import Examples
from softsense.core.fit import fit
from softsense.core.plan import make_plan
from softsense.core.recipe import Recipe
from softsense.core.split import SplitRule
from softsense.core.training import Watch
from tests.core.plants import ALL_ROWS, curved, run, weights


def test_test_rows_touch_nothing():
    columns = curved()
    changed = {name: np.concatenate([values[:160], values[160:] * 7 + 3]) for name, values in columns.items()}
    first, second = (model_file.dump(run(c)[0].model) for c in (columns, changed))
    assert first == second


def test_scaling_comes_from_the_training_rows_alone():
    columns = curved()
    scale = run(columns)[0].model.estimator.scales[0]
    assert (scale.offset, scale.spread) == (columns["a"][:128].mean(), columns["a"][:128].std())


def test_validation_rows_stop_training_and_choose_the_weights():
    fitted, history = run(curved(60, noise=0.5), hidden=(10,), weight_decay=0)
    assert fitted.lesson.stop == "early_stopping"
    assert fitted.lesson.iteration == np.argmin([record.validation_rmse for record in history])


def test_as_published_validation_rows_neither_stop_nor_choose():
    fitted, history = run(curved(60, noise=0.5), published=True, max_iterations=40)
    assert (fitted.lesson.stop, fitted.lesson.iteration) == ("max_iterations", 40)
    assert np.argmin([record.validation_rmse for record in history]) < 20


def test_decay_shrinks_the_weights():
    free, held = (weights(run(curved(), weight_decay=decay, split=ALL_ROWS)[0]) for decay in (0, 1))
    assert held @ held < free @ free / 2


def test_a_deadline_ends_the_run_with_its_best_weights():
    fitted, _ = run(curved(), method="gdr", max_seconds=0.05, max_iterations=10**9, split=ALL_ROWS)
    assert fitted.lesson.stop == "max_seconds"
    assert np.isfinite(weights(fitted)).all()


def test_units_do_not_change_the_model():
    columns = curved()
    other = columns | {"a": columns["a"] * 1.8 + 32, "y": columns["y"] * 1000}
    first, second = (run(c, max_iterations=5)[0].metrics["test"].rmse for c in (columns, other))
    assert second == pytest.approx(first * 1000, rel=1e-3)


def test_rows_with_a_missing_value_are_left_out():
    columns = curved()
    columns["a"][:30] = columns["y"][20:50] = np.nan
    assert [part.rows for part in run(columns)[0].metrics.values()] == [96, 24, 30]


@pytest.mark.parametrize("seed", range(20))
def test_a_split_deals_each_row_once(seed):
    rng = np.random.default_rng(seed)
    rows = np.flatnonzero(rng.random(500) > 0.3)
    rule = SplitRule(rng.uniform(0, 0.5), None, rng.uniform(0, 0.5), "random" if seed % 2 else "time")
    split = rule.apply(rows, rng)
    dealt = np.concatenate([split.train, split.validation, split.test])
    assert np.array_equal(np.sort(dealt), rows)
    assert np.array_equal(dealt, rows) == (rule.order == "time")
    assert len(split.test) == round(rule.test_fraction * len(rows))


def test_a_model_survives_json_exactly():
    model = run(curved(), hidden=(3, 2))[0].model
    copy = model_file.load(json.loads(json.dumps(model_file.dump(model), allow_nan=False)))
    values = np.array([curved(seed=1)[name] for name in "abc"])
    assert copy.predict(values) == model.predict(values)


@pytest.mark.parametrize(
    ("columns", "recipe", "words"),
    [
        (curved(12), {}, "12 usable rows, and 15 are needed"),
        (curved() | {"y": np.r_[np.ones(150), np.arange(50)]}, {}, "'y' is constant"),
        (
            curved() | {"c": np.r_[np.full(195, np.nan), np.arange(5)]},
            {},
            "195 rows lack an input, most often 'c'",
        ),
        (curved() | {"c": np.r_[np.arange(199), 1e300]}, {}, "'c' holds values beyond"),
        (curved(), {"hidden": (10**9, 10**9)}, "limit for marquardt is 4,000"),
        (curved(), {"hidden": (300,), "method": "taguchi"}, "1,093.*L2187.*Reduce `hidden`"),
    ],
)
def test_what_cannot_train_is_refused_with_its_cause(columns, recipe, words):
    with pytest.raises(Untrainable, match=words):
        run(columns, **recipe)


@pytest.mark.slow
def test_a_long_history_thins_out_but_keeps_its_end():
    history = run(curved(15), method="gdr", hidden=(3,), published=True, max_iterations=100_100)[1]
    assert [record.iteration for record in history[:100_000]] == list(range(100_000))
    assert len(history) < 100_020
    assert history[-1].iteration == 100_100


def test_a_run_that_reaches_its_target_error_keeps_those_weights():
    fitted, _ = run(curved(60, noise=0.5), hidden=(10,), weight_decay=0, target_rmse=2.0)
    assert fitted.lesson.stop == "target_rmse"
    assert fitted.metrics["train"].rmse <= 2.0


@pytest.mark.parametrize("method", ["marquardt", "linear"])
def test_held_out_estimates_cover_every_row_outside_the_test_in_order(method):
    columns = curved()
    fitted, _ = run(columns, method=method, split=SplitRule(order="random"))
    rows, estimates = fitted.held_out
    assert rows.tolist() == sorted(set(range(200)) - set(fitted.estimates["test"][0].tolist()))
    assert np.std(estimates - columns["y"][rows]) < 0.6 * columns["y"].std()


def test_a_name_that_an_import_would_refuse_is_refused_before_training():
    with pytest.raises(Untrainable, match="2,001 characters"):
        run(curved() | {"x" * 2001: np.arange(200.0)})


def test_the_verdict_gives_its_error_in_the_unit_of_the_target():
    examples = replace(Examples.of_columns(curved(), "y"), units={"y": "kPa"})
    fitted = fit(make_plan(examples, Recipe("marquardt")), Watch())
    assert f"is {fitted.metrics['test'].rmse:.3g} kPa, against" in fitted.verdict.reasons[0]

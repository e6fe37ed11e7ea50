import numpy as np
import pytest

from softsense.core.function_problem import FunctionProblem
from softsense.core.problem import Objective
from softsense.core.solvers.marquardt import METHOD
from softsense.core.training import Budget, Watch, train
from tests.core.plants import ALL_ROWS, curved, run, train_errors

SINE = {"x": np.linspace(0, 6, 60), "y": np.sin(np.linspace(0, 6, 60))}
PAPER = {"published": True, "split": ALL_ROWS, "hidden": (4,)}


def test_the_error_only_falls_below_the_ceiling():
    _, history = run(curved(), max_iterations=30, **PAPER)
    assert (np.diff(train_errors(history)) < 0).all()


def test_at_the_ceiling_it_steps_uphill_and_keeps_the_best_weights():
    fitted, history = run(curved(), options={"max_damping": 1e-3}, **PAPER)
    errors = train_errors(history)
    assert (np.diff(errors) > 0).any()
    assert fitted.lesson.iteration == errors.argmin()


def test_without_further_rounds_it_stops_at_the_ceiling():
    fitted, history = run(curved(), options={"max_damping": 1e-3, "rounds": 0}, **PAPER)
    assert fitted.lesson.stop == "stalled"
    assert (np.diff(train_errors(history)) < 0).all()


def test_single_precision_gives_way_so_that_tiny_errors_are_reached():
    teacher = {"x": SINE["x"], "y": np.tanh(SINE["x"] - 3)}
    fitted, _ = run(teacher, hidden=(1,), weight_decay=0, split=ALL_ROWS)
    assert fitted.metrics["train"].rmse < 1e-12
    assert fitted.lesson.stop == "converged"


def hard_plant(kind, seed, rows=6000):
    rng = np.random.default_rng(seed)
    if kind == "heavy tails":
        x = rng.standard_t(2, (5, rows))
    else:
        x = rng.normal(size=rows) + 1e-3 * rng.normal(size=(5, rows))
    # In the ill-conditioned plant, the target hides in differences a thousand times smaller than the tags.
    difference = (x[1] - x[2]) / np.std(x[1] - x[2])
    y = np.tanh(x[0]) + np.tanh(difference) + 0.01 * rng.normal(size=rows)
    return {f"x{place}": values for place, values in enumerate(x)} | {"y": y}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("hidden", [(4,), (4, 3)])
@pytest.mark.parametrize("kind", ["heavy tails", "ill-conditioned"])
def test_the_shortcuts_still_reach_the_noise(kind, hidden, seed):
    budget = {"max_iterations": 2000, "target_rmse": 0.0105}
    fitted, history = run(
        hard_plant(kind, seed), hidden=hidden, seed=seed, weight_decay=0, split=ALL_ROWS, **budget
    )
    assert fitted.metrics["train"].rmse < 0.011
    assert history[fitted.lesson.iteration].train_rmse == pytest.approx(
        fitted.metrics["train"].rmse, rel=1e-5
    )


def test_a_sampled_curvature_gives_way_so_that_tiny_errors_are_reached():
    x = np.random.default_rng(0).standard_t(3, (2, 20_000))
    columns = {"a": x[0], "b": x[1], "y": np.tanh(x[0] - x[1] / 2)}
    assert run(columns, hidden=(1,), weight_decay=0, split=ALL_ROWS)[0].metrics["train"].rmse < 1e-12


def test_with_more_weights_than_rows_it_fits_them_exactly():
    assert run(curved(20), hidden=(12,), weight_decay=0, split=ALL_ROWS)[0].metrics["train"].rmse < 1e-9


def test_it_solves_a_problem_that_is_no_network_whatever_the_parameters_units():
    time = np.linspace(0, 5e4, 30)

    def residuals(w):
        return w[0] * np.exp(-w[1] * time) - 3e6 * np.exp(-7e-5 * time)

    def jacobian(w):
        return np.array([np.exp(-w[1] * time), -w[0] * time * np.exp(-w[1] * time)]).T

    objective = Objective(FunctionProblem(residuals, jacobian, len(time)))
    arguments = objective, np.array([1e6, 1e-5]), METHOD, METHOD.options(), Budget(100)
    outcome = train(*arguments, rng=np.random.default_rng(0), watch=Watch())
    np.testing.assert_allclose(outcome.weights, [3e6, 7e-5], rtol=1e-10)

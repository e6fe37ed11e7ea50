import numpy as np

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
    assert fitted.outcome.iteration == errors.argmin()


def test_without_further_rounds_it_stops_at_the_ceiling():
    fitted, history = run(curved(), options={"max_damping": 1e-3, "rounds": 0}, **PAPER)
    assert fitted.outcome.stop == "stalled"
    assert (np.diff(train_errors(history)) < 0).all()


def test_single_precision_gives_way_so_that_tiny_errors_are_reached():
    teacher = {"x": SINE["x"], "y": np.tanh(SINE["x"] - 3)}
    fitted, _ = run(teacher, hidden=(1,), weight_decay=0, split=ALL_ROWS)
    assert fitted.metrics["train"].rmse < 1e-12
    assert fitted.outcome.stop == "converged"

import numpy as np
import pytest

from softsense.core.solvers import METHODS
from softsense.core.training import Watch
from tests.core.plants import ALL_ROWS, curved, run, train_errors, weights

pytestmark = pytest.mark.parametrize("method", METHODS)


def test_learns_a_curve_that_no_line_fits(method):
    fitted, _ = run(curved(), method=method, hidden=(8,))
    assert fitted.metrics["test"].r2 > 0.9


def test_improves_on_its_first_weights_as_published(method):
    fitted, history = run(curved(), method=method, published=True, max_iterations=50)
    assert fitted.metrics["train"].rmse < 0.95 * history[0].train_rmse


def test_trains_two_hidden_layers_of_logistic_units_with_a_logistic_output(method):
    shape = {"hidden": (4, 3), "activation": "logistic", "output": "logistic"}
    fitted, _ = run(curved(), method=method, weight_decay=0, split=ALL_ROWS, **shape)
    assert fitted.metrics["train"].r2 > 0.7


def test_the_same_seed_gives_the_same_model_and_another_seed_another(method):
    first, again, other = (run(curved(), method=method, seed=s, max_iterations=20)[0] for s in (1, 1, 2))
    assert np.array_equal(weights(first), weights(again))
    assert not np.array_equal(weights(first), weights(other))


def test_starts_from_the_same_weights_as_every_other_method(method):
    ours, theirs = (run(curved(), method=m, seed=3, max_iterations=1)[1] for m in (method, "gdr"))
    assert ours[0][2:] == theirs[0][2:]
    assert len(ours) == 2


@pytest.mark.parametrize("published", [False, True])
def test_the_history_holds_the_true_errors_of_the_chosen_weights(method, published):
    fitted, history = run(curved(3000), method=method, published=published, max_iterations=15)
    chosen = history[fitted.lesson.iteration]
    assert chosen.train_rmse == pytest.approx(fitted.metrics["train"].rmse, rel=1e-6)
    assert chosen.validation_rmse == pytest.approx(fitted.metrics["validation"].rmse, rel=1e-6)


def test_stops_at_the_target_error(method):
    fitted, history = run(curved(), method=method, target_rmse=4.0, split=ALL_ROWS)
    errors = train_errors(history)
    assert fitted.lesson.stop == "target_rmse"
    assert errors[-1] <= 4.0 < errors[:-1].min()


def test_copes_with_more_weights_than_rows(method):
    fitted, history = run(curved(20), method=method, hidden=(12,), split=ALL_ROWS, max_iterations=200)
    assert fitted.metrics["train"].rmse < 0.8 * history[0].train_rmse


def test_can_be_cancelled_within_an_iteration(method):
    class Impatient(Watch):
        passes = 0

        def checkpoint(self):
            self.passes += len(self.history) > 0
            self.cancelled = self.passes > 1
            super().checkpoint()

    fitted, history = run(curved(), Impatient(), method=method)
    assert (fitted.lesson.stop, len(history)) == ("cancelled", 1)

import numpy as np
import pytest

from softsense.core.errors import Untrainable
from tests.core.plants import ALL_ROWS, curved, first_weights, run, weights


def test_a_step_is_the_rate_times_the_gradient_of_the_mean_squared_error():
    recipe = {"method": "gdr", "published": True, "split": ALL_ROWS, "max_iterations": 1}
    fitted, history = run(curved(), options={"learning_rate": 1e-6}, **recipe)
    first = first_weights(fitted)
    fall = (history[0].train_rmse ** 2 - history[1].train_rmse ** 2) / curved()["y"].var()
    assert fall == pytest.approx(np.sum((weights(fitted) - first) ** 2) / 1e-6, rel=1e-4)


def test_the_default_rate_is_stable_on_hundreds_of_collinear_tags():
    rng = np.random.default_rng(0)
    driver = rng.normal(size=150)
    columns = {f"tag{i}": driver + 0.01 * rng.normal(size=150) for i in range(300)} | {"y": 3 * driver}
    assert run(columns, method="gdr", max_iterations=500)[0].metrics["test"].r2 > 0.9


@pytest.mark.parametrize("rate", [1e3, 1e300])
def test_a_run_that_only_diverges_fails_with_advice(rate):
    with pytest.raises(Untrainable, match=r"diverged.*learning_rate"):
        run(curved(), method="gdr", options={"learning_rate": rate})

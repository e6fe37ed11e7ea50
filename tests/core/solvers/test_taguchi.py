import itertools

import numpy as np
import pytest

from softsense.core.solvers.orthogonal import orthogonal_array
from tests.core.plants import ALL_ROWS, curved, first_weights, run, train_errors, weights


@pytest.mark.parametrize(("factors", "trials"), [(4, 9), (5, 27), (13, 27), (14, 81), (121, 243), (122, 729)])
def test_the_array_is_the_smallest_that_holds_the_factors(factors, trials):
    array = orthogonal_array(factors)
    assert array.shape == (trials, (trials - 1) // 2)


@pytest.mark.parametrize("factors", [4, 13, 40, 121])
def test_every_two_columns_show_all_nine_pairs_of_levels_equally_often(factors):
    array = orthogonal_array(factors)
    for first, second in itertools.combinations(array.T, 2):
        assert np.bincount(3 * first + second).tolist() == [len(array) // 9] * 9


def test_as_published_the_moves_halve_so_no_weight_goes_further_than_twice_the_spread():
    fitted, history = run(
        curved(), method="taguchi", published=True, split=ALL_ROWS, options={"spread": 0.25}
    )
    moved = np.abs(weights(fitted) - first_weights(fitted))
    assert 0.25 < moved.max() <= 0.5
    assert fitted.lesson.stop == "converged"
    assert len(history) == 39


def test_the_default_schedule_never_gets_worse_and_beats_halving():
    recipe = {
        "method": "taguchi",
        "hidden": (5,),
        "weight_decay": 0,
        "split": ALL_ROWS,
        "max_iterations": 100,
    }
    ours, halving = (train_errors(run(curved(), published=p, **recipe)[1]) for p in (False, True))
    assert (np.diff(ours) <= 0).all()
    assert ours[-1] < halving.min() / 2

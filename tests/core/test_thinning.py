import numpy as np
import pytest

from softsense.core.thinning import thin


@pytest.mark.parametrize("seed", range(30))
def test_thinning_keeps_to_the_budget_and_keeps_ends_extremes_and_gaps(seed):
    rng = np.random.default_rng(seed)
    size, budget = rng.integers(1, 5000), rng.integers(5, 300)
    times, values = np.cumsum(rng.integers(0, 1000, size)), rng.standard_t(2, size).round(1)
    values[1:][rng.random(size - 1) < seed % 3 / 10] = np.nan
    kept = thin(times, values, budget)
    assert len(kept) <= budget
    assert (np.diff(kept) > 0).all()
    assert (kept[0], kept[-1]) == (0, size - 1)
    assert (np.nanmin(values[kept]), np.nanmax(values[kept])) == (np.nanmin(values), np.nanmax(values))
    assert np.isnan(values[kept]).any() == np.isnan(values).any()

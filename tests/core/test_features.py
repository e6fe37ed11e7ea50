import numpy as np
import pytest

from softsense.core.features import Feature, FeatureSet, History
from softsense.core.series import MINUTE, Series


@pytest.mark.parametrize("seed", range(20))
def test_rows_together_get_the_features_that_each_gets_alone(seed):
    rng = np.random.default_rng(seed)
    features = FeatureSet(
        tuple(Feature(tag, int(rng.integers(1, 6)), float(rng.integers(0, 4))) for tag in "aab"), step=MINUTE
    )
    moments, series = np.arange(rng.integers(2, 80)) * MINUTE, {}
    for tag in "ab":
        # Each tag has its own start and clock, a few missing values, and perhaps a gap.
        times = (np.arange(100) + rng.integers(-20, 20)) * MINUTE + rng.choice([0, 1])
        times[60:] += rng.choice([0, 10]) * MINUTE
        series[tag] = Series(times, np.where(rng.random(100) < 0.03, np.nan, rng.random(100)), 5 * MINUTE)
    history, values = History(moments, series), np.array([one.at(moments) for one in series.values()])

    together, short = features.matrix(values, history)
    for row in range(len(moments)):
        alone, short_alone = features.matrix(values[:, [row]], history.take([row]))
        assert short[row] == short_alone[0]
        np.testing.assert_allclose(together[:, row], alone[:, 0], rtol=1e-12)

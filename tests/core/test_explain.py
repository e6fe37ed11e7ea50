import tracemalloc

import numpy as np

from softsense.core.estimator import Estimator
from softsense.core.examples import undelayed
from softsense.core.explain import contributions
from softsense.core.features import FeatureSet
from softsense.core.model import Model
from softsense.core.novelty import Novelty
from softsense.core.regressor import Regressor
from softsense.core.scaling import Scale
from softsense.core.tag import Tag


def test_thousands_of_inputs_are_explained_exactly_in_little_memory():
    count, unit = 2000, Scale(0, 1)
    slopes, row = np.random.default_rng(0).normal(size=(2, count))
    tags = tuple(Tag(f"t{place}", None, -5, 5) for place in range(count))
    estimator = Estimator((unit,) * count, unit, Regressor(np.r_[slopes, 7]), Novelty(1, slopes[None] * 0, 1))
    model = Model(Tag("y", None, 0, 1), tags, FeatureSet(undelayed([t.name for t in tags])), tags, estimator)
    tracemalloc.start()
    baseline, parts = contributions(model, row)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert baseline == 7
    np.testing.assert_allclose(list(parts.values()), slopes * row, atol=1e-10)
    assert peak < 8 * count**2 / 2

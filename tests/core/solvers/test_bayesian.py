import numpy as np
import pytest

from softsense.core.split import SplitRule
from tests.core.plants import curved, run


@pytest.mark.parametrize("rows", [40, 100])
def test_it_overfits_far_less_than_plain_marquardt_without_validation_rows(rows):
    recipe = {"hidden": (12,), "weight_decay": 0, "split": SplitRule(test_rows=500, validation_fraction=0)}
    bayesian, plain = (
        np.median(
            [
                run(curved(500 + rows, 0.2, s), method=m, seed=s, **recipe)[0].metrics["test"].rmse
                for s in range(5)
            ]
        )
        for m in ("bayesian", "marquardt")
    )
    assert bayesian < min(plain * 0.7, 4.5)

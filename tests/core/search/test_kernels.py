from types import SimpleNamespace

import numpy as np
import pytest

from softsense.core.search import kernels


@pytest.mark.parametrize("size", [1, 7, 8, 9, 16, 29])
def test_the_factor_is_choleskys_and_can_be_interrupted_between_panels(size, monkeypatch):
    monkeypatch.setattr(kernels, "PANEL", 8)
    points, checks = np.random.default_rng(size).normal(size=(size, 3)), []
    part = SimpleNamespace(checkpoint=lambda: checks.append(1))
    factor = kernels._factor(part, points @ points.T, 0.1)
    np.testing.assert_allclose(
        np.tril(factor), np.linalg.cholesky(points @ points.T + 0.1 * np.eye(size)), atol=1e-12
    )
    assert len(checks) == -(-size // 8)

"""A smooth surface through many stored rows: the mean of a Gaussian process.

The kernel is rational quadratic, (1 + r^2 / shape)^-shape, with r the distance after each feature is multiplied
by its own factor. It mixes all length scales, so it can follow fine detail where the rows are dense.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from softsense.core.arrays import Matrix, Vector

BLOCK_CELLS = 1 << 17


@dataclass(frozen=True)
class Kernel:
    factors: Vector
    shape: float
    centres: Matrix
    """Standardised rows (features, centres)."""
    weights: Vector

    def __call__(self, z: Matrix) -> Vector:
        length = max(1, BLOCK_CELLS // len(self.weights))
        blocks = (z[:, start : start + length] for start in range(0, z.shape[1] or 1, length))
        return np.concatenate([self.similarity(block) @ self.weights for block in blocks])

    def similarity(self, z: Matrix) -> Matrix:
        """Of each row to each centre."""
        base = self.base(z)
        np.log(base, out=base)
        base *= -self.shape
        return np.exp(base, out=base)

    def base(self, z: Matrix) -> Matrix:
        """1 + r^2 / shape, as one matrix product."""
        points = z * self._stretch
        left = np.vstack([points, np.ones(z.shape[1]), np.square(points).sum(axis=0) + 1])
        return left.T @ self._right

    @cached_property
    def _stretch(self) -> Matrix:
        return np.asarray(self.factors[:, None] / self.shape**0.5)

    @cached_property
    def _right(self) -> Matrix:
        points = self.centres * self._stretch
        return np.vstack([-2 * points, np.square(points).sum(axis=0), np.ones(points.shape[1])])

"""BFGS: the direction is -H gradient, with H an estimate of the inverse curvature.

After a step s that changed the gradient by y, with r = 1 / s'y:  H <- (I - r s y') H (I - r y s') + r s s'.
"""

import numpy as np
from scipy.linalg import blas

from softsense.core.arrays import Matrix, Vector
from softsense.core.problem import Point
from softsense.core.solvers import marquardt
from softsense.core.solvers.base import Method, Search, Steps
from softsense.core.solvers.line_descent import LineOptions, descend


class InverseCurvature:
    """H, of which only the upper triangle is kept."""

    def __init__(self) -> None:
        self._matrix: Matrix | None = None

    def __call__(self, before: Point, now: Point) -> Vector:
        s, y = now.weights - before.weights, now.gradient - before.gradient
        if (sy := s @ y) > 0:
            if self._matrix is None:
                # Nocedal and Wright's scale for the first estimate.
                self._matrix = np.eye(len(s), order="F") * (sy / (y @ y))
            hy = blas.dsymv(1.0, self._matrix, y)
            self._matrix = blas.dsyr2(
                1 / sy, s, (1 + y @ hy / sy) / 2 * s - hy, a=self._matrix, overwrite_a=1
            )
        return -now.gradient if self._matrix is None else blas.dsymv(-1.0, self._matrix, now.gradient)


def solve(search: Search, options: LineOptions) -> Steps:
    return descend(search, options, InverseCurvature, scaled=True)


METHOD = Method(
    "The BFGS quasi-Newton method",
    solve,
    LineOptions,
    max_iterations=1_000,
    patience=100,
    max_weights=marquardt.METHOD.max_weights,
    limited_by=marquardt.METHOD.limited_by,
)

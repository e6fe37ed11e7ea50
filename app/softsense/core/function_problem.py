"""Any nonlinear least-squares problem, given as its residuals and their Jacobian."""

from collections.abc import Callable

import numpy as np

from softsense.core.arrays import Matrix, Vector
from softsense.core.problem import Curvature


class FunctionProblem:
    """residuals(w) has shape (rows,) and jacobian(w) shape (rows, weights).

    Unlike a network's weights, such parameters can differ in size by many powers of ten. So a step is
    measured by each one's largest effect on the residuals so far (Moré, 1978), whatever its unit.
    """

    def __init__(
        self, residuals: Callable[[Vector], Vector], jacobian: Callable[[Vector], Matrix], rows: int
    ) -> None:
        self.rows = rows
        self._residuals, self._jacobian = residuals, jacobian
        self._effects: Vector = np.zeros(1)

    def errors(self, trials: Matrix) -> Vector:
        return np.array([np.sum(self._residuals(weights) ** 2) for weights in trials])

    def error_and_gradient(self, weights: Vector) -> tuple[float, Vector]:
        residuals = self._residuals(weights)
        return float(residuals @ residuals), residuals @ self._jacobian(weights)

    def curvature(self, weights: Vector) -> Curvature:
        jacobian = self._jacobian(weights)
        matrix = np.asfortranarray(jacobian.T @ jacobian)
        self._effects = np.maximum(self._effects, matrix.diagonal() / self.rows)
        return Curvature(matrix, np.diag(np.where(self._effects > 0, self._effects, 1.0)).T)

    def doubt(self) -> None:
        """J'J is exact, so there is nothing to improve."""

    def refine(self) -> bool:
        return False

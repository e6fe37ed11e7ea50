"""What a solver works on: a sum of squared residuals E, plus weight decay."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from softsense.core.arrays import Matrix, Vector


class Curvature(NamedTuple):
    """Both matrices are (weights, weights) in Fortran order; only J'J's lower triangle need be filled."""

    matrix: Matrix
    """J'J, or an estimate of it."""
    metric: Matrix | None = None
    """How far a step counts as going, step' M step, for Marquardt's damping. None stands for the identity."""


class Problem(Protocol):
    """Residuals e(w) with Jacobian J, seen only through the sums that solvers need."""

    @property
    def rows(self) -> int: ...

    def errors(self, trials: Matrix) -> Vector:
        """E for each row of trials (count, weights)."""

    def error_and_gradient(self, weights: Vector) -> tuple[float, Vector]:
        """E and J'e, which is half its gradient."""

    def curvature(self, weights: Vector) -> Curvature: ...

    def doubt(self) -> None:
        """Hear that a step failed, which a rough estimate of J'J may have caused."""

    def refine(self) -> bool:
        """Give up a shortcut that may be what blocks progress. False if none was left."""


@dataclass(frozen=True, slots=True)
class Point:
    """Weights, their error E, and the cost E + decay |w|^2 with half its gradient."""

    weights: Vector
    error: float
    cost: float
    gradient: Vector


@dataclass
class Objective:
    """The cost that solvers lower."""

    problem: Problem
    decay: float = 0.0

    def at(self, weights: Vector) -> Point:
        error, gradient = self.problem.error_and_gradient(weights)
        if not self.decay:
            return Point(weights, error, error, gradient)
        pull = self.decay * weights
        return Point(weights, error, error + float(pull @ weights), gradient + pull)

    def costs(self, trials: Matrix) -> Vector:
        costs: Vector = self.problem.errors(trials) + self.decay * np.vecdot(trials, trials)
        return costs

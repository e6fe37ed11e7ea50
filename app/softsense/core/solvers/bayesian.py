"""Bayesian regularisation (MacKay 1992; Foresee and Hagan 1997): Marquardt, choosing its own weight decay.

It lowers beta E + alpha |w|^2, which is E with a decay of alpha / beta. With P weights and N rows, after each
step the number of weights that the data determine is gamma = P - decay trace((J'J + decay I)^-1), and then
alpha = gamma / |w|^2 and beta = (N - gamma) / E.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import lapack

from softsense.core.arrays import Matrix
from softsense.core.problem import Point
from softsense.core.solvers import marquardt
from softsense.core.solvers.base import Search, Steps, option

FIRST_DECAY = 0.01
# The decay is left alone once the formula moves it less than this, so that the run can converge.
SETTLED = 1e-3


@dataclass(frozen=True)
class BayesianOptions(marquardt.MarquardtOptions):
    max_change: float = option(
        2.0,
        "The most that one iteration may multiply or divide the decay by. The first errors are large, and "
        "followed at once they can call for a decay that flattens the network. No limit as published.",
        gt=1,
    )


def solve(search: Search, options: BayesianOptions) -> Steps:
    objective = search.objective
    objective.decay = objective.decay or FIRST_DECAY

    def retune(point: Point, matrix: Matrix) -> Point:
        decay, size = objective.decay, float(point.weights @ point.weights)
        if (
            point is not search.start
            and size
            and (factor := marquardt.cholesky(matrix.copy("F"), decay)) is not None
        ):
            inverse = np.tril(lapack.dtrtri(factor, lower=1, overwrite_c=1)[0])
            gamma = len(matrix) - decay * float(np.square(inverse).sum())
            # With no more rows than weights, gamma can reach N; one row is always left to the noise.
            change = gamma * point.error / (size * max(objective.problem.rows - gamma, 1.0) * decay)
            if not search.published:
                change = min(max(change, 1 / options.max_change), options.max_change)
            if change > 0 and abs(change - 1) > SETTLED:
                objective.decay = decay * change
        return objective.at(point.weights)

    return marquardt.solve(search, options, retune)


METHOD = replace(
    marquardt.METHOD,
    summary="Marquardt with a weight decay that the data choose; it assumes independent rows",
    solve=solve,
    options=BayesianOptions,
    patience=50,
)

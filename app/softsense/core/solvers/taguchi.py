"""Taguchi's method for weights (Blosiu and Stoica, NASA Tech Brief NPO-20018).

Every weight is a factor with three levels: its value, and that value plus or minus the spread. An iteration
computes the cost of each trial of an orthogonal array, sums the costs for each level of each weight,
and moves each weight toward its best level.

As published, the whole move is made and the spread narrowed every time. That stalls, because weights
interact and a fixed array always confuses the same interactions with the same weights. By default, columns
and levels are therefore dealt anew each iteration, shorter moves are tried too, the best point is kept, and
the spread narrows only after a failure.
"""

from dataclasses import dataclass

import numpy as np

from softsense.core.arrays import Matrix, Vector
from softsense.core.solvers.base import Method, Options, Search, Steps, Stop, option
from softsense.core.solvers.orthogonal import capacity, orthogonal_array

LEVELS = np.array([0.0, -1.0, 1.0])
MOVES = 2.0 ** np.arange(2, -5, -1)[:, None]
MIN_SPREAD = 1e-12
MAX_DIGITS = 7


@dataclass(frozen=True)
class TaguchiOptions(Options):
    spread: float = option(0.5, "The first distance between a weight's levels.", gt=0)
    narrowing: float = option(0.5, "What the spread is multiplied by when it narrows.", gt=0, lt=1)


def solve(search: Search, options: TaguchiOptions) -> Steps:
    objective, point, spread = search.objective, search.start, options.spread
    size = len(point.weights)
    array = orthogonal_array(size)
    while spread > MIN_SPREAD:
        if search.published:
            levels = array[:, :size]
        else:
            columns = search.rng.permutation(array.shape[1])[:size]
            levels = (array[:, columns] + search.rng.integers(3, size=size, dtype=np.int8)) % 3
        trials = point.weights + spread * LEVELS[levels]
        costs = objective.costs(trials)
        sums = np.array([costs @ (levels == level) for level in range(3)])
        move = spread * LEVELS[sums.argmin(axis=0)]

        if search.published:
            point, spread = objective.at(point.weights + move), spread * options.narrowing
        else:
            moves = np.vstack([MOVES * move, MOVES * spread * _graded_move(sums)])
            candidates = np.vstack([point.weights + moves, trials[costs.argmin()]])
            best = objective.at(candidates[objective.costs(candidates).argmin()])
            if best.cost < point.cost:
                point = best
            else:
                spread *= options.narrowing
        yield point
    return Stop.CONVERGED


def _graded_move(sums: Matrix) -> Vector:
    """Toward each weight's better side, in proportion to how much better that side is."""
    effects: Vector = sums[1] - sums[2]
    return effects / (np.abs(effects).max() or 1.0)


METHOD = Method(
    "Taguchi's search on three-level orthogonal arrays, which needs no derivatives",
    solve,
    TaguchiOptions,
    max_iterations=300,
    patience=50,
    max_weights=capacity(MAX_DIGITS),
    limited_by=f"its largest orthogonal array, L{3**MAX_DIGITS}",
)

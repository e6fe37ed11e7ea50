"""Marquardt's method with Wu and He's ceiling (Tsinghua Science and Technology 7(5), 2002).

Each iteration solves (J'J + damping M) step = -J'e, where M is the problem's metric or the identity. If the
cost falls, the step is taken and the damping lowered; otherwise the damping is raised and the system solved
again. At the ceiling the step is taken although the cost rises, and a fresh round starts from the first
damping.

As published, the damping moves by factors of ten and pulls the step toward zero. By default it moves by
Nielsen's rule (1999) and pulls toward a share of the last step, which adds damping M (momentum last) to the
right side. That speeds the way along a curved valley, and averages out the noise of a sampled J'J.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import blas, lapack

from softsense.core.arrays import Matrix, Vector
from softsense.core.problem import Curvature, Objective, Point
from softsense.core.solvers.base import Method, Options, Search, Steps, Stop, option

FIRST_DAMPING = 0.3
MOMENTUM = 0.6
PUBLISHED_DAMPING = 0.01
PUBLISHED_FACTOR = 10.0
MIN_DAMPING = 1e-30
# A round is fruitless unless it lowers the best cost by this share.
ROUND_GAIN = 1e-9
# A step that promises less than this share of the cost is lost in the rounding of a shortcut.
SHORTCUT_GAIN = 1e-7


@dataclass(frozen=True)
class MarquardtOptions(Options):
    damping: float | None = option(
        None,
        "The first damping. Default: 0.3 times J'J's largest diagonal entry, or 0.01 as published.",
        gt=0,
    )
    max_damping: float = option(1e10, "Wu and He's ceiling on the damping.", gt=0)
    rounds: int = option(
        3, "Stop after this many fruitless rounds. With 0, stop at the ceiling as plain Marquardt does.", ge=0
    )


def solve(
    search: Search, options: MarquardtOptions, retune: Callable[[Point, Matrix], Point] | None = None
) -> Steps:
    """`retune` may change the objective's decay at each point, and returns that point under the new decay."""
    objective, problem, point = search.objective, search.objective.problem, search.start
    damping = first = 0.0
    drift: Vector | None = None
    best, fruitless = np.inf, 0
    while point.gradient.any():
        curvature = problem.curvature(point.weights)
        if not first:
            usual = PUBLISHED_DAMPING if search.published else FIRST_DAMPING * _steepest(curvature)
            damping = first = min(options.damping or usual, options.max_damping)
        if retune:
            point = retune(point, curvature.matrix)
        growth = 2.0
        while True:
            trial, promise = _try_step(objective, point, curvature, damping, drift)
            fell = trial.cost < point.cost
            if drift is None and promise <= SHORTCUT_GAIN * point.cost and problem.refine():
                point = objective.at(point.weights)
                curvature = problem.curvature(point.weights)
            elif fell or damping >= options.max_damping:
                break
            else:
                problem.doubt()
                factor = PUBLISHED_FACTOR if search.published else growth
                damping, growth, drift = min(damping * factor, options.max_damping), 2 * growth, None

        drift = None
        if fell and search.published:
            damping = max(damping / PUBLISHED_FACTOR, MIN_DAMPING)
        elif fell:
            kept = min(1.0, (point.cost - trial.cost) / promise) if promise > 0 else 0.5
            damping = max(damping * max(1 / 3, 1 - (2 * kept - 1) ** 3), MIN_DAMPING)
            damping, drift = min(damping, options.max_damping), MOMENTUM * (trial.weights - point.weights)
        else:
            fruitless = 1 if point.cost < best * (1 - ROUND_GAIN) else fruitless + 1
            if fruitless > options.rounds:
                return Stop.CONVERGED if promise <= ROUND_GAIN * search.start.cost else Stop.STALLED
            best, damping = min(best, point.cost), first
        yield (point := trial)
    return Stop.CONVERGED


def _steepest(curvature: Curvature) -> float:
    matrix, metric = curvature
    return float((matrix.diagonal() / (1.0 if metric is None else metric.diagonal())).max())


def _try_step(
    objective: Objective, point: Point, curvature: Curvature, damping: float, drift: Vector | None
) -> tuple[Point, float]:
    """Where the step leads, and the fall in cost that the quadratic model promises for it."""
    matrix, metric = curvature
    if metric is None:
        factor = cholesky(matrix.copy(order="F"), damping + objective.decay)
    else:
        factor = cholesky(np.add(system := damping * metric, matrix, out=system), objective.decay)
    if factor is None:
        return point, 0.0

    def pull(step: Vector) -> Vector:
        return damping * (step if metric is None else metric @ step)

    side = -point.gradient if drift is None else pull(drift) - point.gradient
    step = blas.dtrsv(factor, blas.dtrsv(factor, side, lower=1), lower=1, trans=1)
    return objective.at(point.weights + step), float(step @ (pull(step) - side - 2 * point.gradient))


def cholesky(matrix: Matrix, shift: float) -> Matrix | None:
    """The lower factor of matrix + shift I, in place. None if rounding left it short of positive definite."""
    if shift:
        matrix.ravel(order="F")[:: len(matrix) + 1] += shift
    factor, failed = lapack.dpotrf(matrix, lower=1, clean=0, overwrite_a=1)
    return None if failed else np.asarray(factor)


METHOD = Method(
    "Marquardt's method with Wu and He's ceiling on the damping",
    solve,
    MarquardtOptions,
    max_iterations=200,
    patience=20,
    max_weights=4_000,
    limited_by="the memory for its weights-by-weights matrix",
)

"""Marquardt's method with Wu and He's ceiling (Tsinghua Science and Technology 7(5), 2002).

Each iteration solves (J'J + damping I) step = -J'e. If the cost falls, the step is taken and the damping
lowered; otherwise the damping is raised and the system solved again. At the ceiling the step is taken
although the cost rises, and a fresh round starts from the first damping.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from softsense.core.arrays import Matrix, Vector
from softsense.core.solvers.base import Method, Options, Search, Steps, Stop, option

PUBLISHED_DAMPING = 0.01
PUBLISHED_FACTOR = 10.0
MIN_DAMPING = 1e-30
# A round is fruitless unless it lowers the best cost by this share.
ROUND_GAIN = 1e-9


@dataclass(frozen=True)
class MarquardtOptions(Options):
    damping: float | None = option(
        None, "The first damping. Default: the number of training rows, or 0.01 as published.", gt=0
    )
    max_damping: float = option(1e10, "Wu and He's ceiling on the damping.", gt=0)
    rounds: int = option(
        3, "Stop after this many fruitless rounds. With 0, stop at the ceiling as plain Marquardt does.", ge=0
    )


def solve(search: Search, options: MarquardtOptions) -> Steps:
    objective, point = search.objective, search.start
    first = options.damping or (PUBLISHED_DAMPING if search.published else float(objective.problem.rows))
    damping = first = min(first, options.max_damping)
    best, fruitless = np.inf, 0
    while point.gradient.any():
        curvature = objective.problem.curvature(point.weights)
        growth = 2.0
        while True:
            step = damped_step(curvature, point.gradient, damping + objective.decay)
            trial = point if step is None else objective.at(point.weights + step)
            if trial.cost < point.cost or damping >= options.max_damping:
                break
            damping = min(damping * (PUBLISHED_FACTOR if search.published else growth), options.max_damping)
            growth *= 2

        if step is not None and trial.cost < point.cost:
            # Nielsen (1999): lower the damping as far as the quadratic model predicted the gain.
            predicted = float(step @ (damping * step - point.gradient))
            gain = min(1.0, (point.cost - trial.cost) / predicted) if predicted > 0 else 1.0
            factor = 1 / PUBLISHED_FACTOR if search.published else max(1 / 3, 1 - (2 * gain - 1) ** 3)
            damping = max(damping * factor, MIN_DAMPING)
        elif objective.problem.refine():
            point, damping = objective.at(point.weights), first
            continue
        else:
            fruitless = 1 if point.cost < best * (1 - ROUND_GAIN) else fruitless + 1
            if fruitless > options.rounds:
                return Stop.CONVERGED if trial.cost <= point.cost * (1 + ROUND_GAIN) else Stop.STALLED
            best, damping = min(best, point.cost), first
        yield (point := trial)
    return Stop.CONVERGED


def damped_step(curvature: Matrix, gradient: Vector, damping: float) -> Vector | None:
    """The step, or None where rounding has left the damped matrix short of positive definite."""
    system = curvature.copy(order="F")
    system.ravel(order="F")[:: len(system) + 1] += damping
    _, step, failed = lapack.dposv(system, -gradient, lower=1, overwrite_a=1, overwrite_b=1)
    return None if failed else np.asarray(step)


METHOD = Method(
    "Marquardt's method with Wu and He's ceiling on the damping",
    solve,
    MarquardtOptions,
    max_iterations=200,
    patience=20,
    max_weights=4_000,
    limited_by="the memory for its weights-by-weights matrix",
)

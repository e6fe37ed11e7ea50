"""The generalised delta rule: w <- w - rate * gradient, over the whole batch.

The gradient is that of the cost per row, so that one rate suits files of any length.
"""

from dataclasses import dataclass

import numpy as np

from softsense.core.solvers.base import Method, Options, Search, Steps, Stop, option

PROBES = 8
PROBE_LENGTH = 1e-2


@dataclass(frozen=True)
class RateOptions(Options):
    learning_rate: float | None = option(
        None,
        "Multiplies the gradient of the mean squared scaled error. "
        "Default: half the largest rate that is stable at the first weights.",
        gt=0,
    )


def first_rate(search: Search, options: RateOptions) -> float:
    """The rate to apply to a Point's gradient, which is half that of the summed cost."""
    if options.learning_rate is not None:
        return 2 * options.learning_rate / search.objective.problem.rows
    # Descent is stable below 2 / (largest curvature), which power iteration finds from gradients alone.
    start, direction = search.start, search.rng.standard_normal(len(search.start.weights))
    for _ in range(PROBES):
        probe = search.objective.at(start.weights + PROBE_LENGTH * direction / np.linalg.norm(direction))
        direction = probe.gradient - start.gradient
    return float(PROBE_LENGTH / np.linalg.norm(direction))


def solve(search: Search, options: RateOptions) -> Steps:
    point, rate = search.start, first_rate(search, options)
    while point.gradient.any():
        yield (point := search.objective.at(point.weights - rate * point.gradient))
    return Stop.CONVERGED


METHOD = Method(
    "The generalised delta rule: plain gradient descent",
    solve,
    RateOptions,
    max_iterations=10_000,
    patience=1_000,
)

"""One-step secant (Battiti 1992): BFGS from the identity at every step, so that no matrix is kept.

By default the identity is scaled by s'y / y'y, which makes the first length that the line search tries
usually the last.
"""

from softsense.core.arrays import Vector
from softsense.core.problem import Point
from softsense.core.solvers.base import Method, Search, Steps
from softsense.core.solvers.line_descent import LineOptions, descend


def solve(search: Search, options: LineOptions) -> Steps:
    def turn(before: Point, now: Point) -> Vector:
        s, y = now.weights - before.weights, now.gradient - before.gradient
        if not (sy := float(s @ y)) > 0:
            return -now.gradient
        along = float(s @ now.gradient) / sy
        rest = (now.gradient - along * y) * (1.0 if search.published else sy / float(y @ y))
        return (float(y @ rest) / sy - along) * s - rest

    return descend(search, options, lambda: turn, scaled=not search.published)


METHOD = Method("The one-step secant method", solve, LineOptions, max_iterations=2_000, patience=200)

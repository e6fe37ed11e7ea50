"""Descent along a direction of the method's choosing, as far as SciPy's strong Wolfe line search finds."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import line_search

from softsense.core.arrays import Floats, Vector
from softsense.core.problem import Objective, Point
from softsense.core.solvers.base import Options, Search, Steps, Stop, option

FLATNESS = "A line search ends once the slope is below this share of what it was at the start."

Turn = Callable[[Point, Point], Vector]
"""The next direction, from the point before and the point now."""


@dataclass(frozen=True)
class LineOptions(Options):
    flatness: float = option(0.9, FLATNESS, gt=1e-4, lt=1)


def descend(search: Search, options: LineOptions, new_turn: Callable[[], Turn], *, scaled: bool) -> Steps:
    """`scaled` says that a direction is also about the right length. A failed search starts afresh."""
    objective, point = search.objective, search.start
    while point.gradient.any():
        turn, origin = new_turn(), point
        direction = -point.gradient / np.linalg.norm(point.gradient)
        earlier_cost = None
        while after := _search(objective, point, direction, options.flatness, earlier_cost):
            yield after
            direction, earlier_cost, point = turn(point, after), None if scaled else point.cost, after
        if point is origin:
            if not objective.problem.refine():
                break
            point = objective.at(point.weights)
    return Stop.CONVERGED


def _search(
    objective: Objective, point: Point, direction: Vector, flatness: float, earlier_cost: float | None
) -> Point | None:
    if not direction @ point.gradient < 0:
        return None
    latest = best = point

    def at(weights: Floats) -> Point:
        # SciPy asks for the cost and the gradient apart, and one pass gives both.
        nonlocal latest, best
        if (weights != latest.weights).any():
            latest = objective.at(np.asarray(weights, float))
            best = latest if latest.cost < best.cost else best
        return latest

    def cost(weights: Floats) -> float:
        return at(weights).cost

    def slope(weights: Floats) -> Vector:
        return 2 * at(weights).gradient

    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        line_search(
            cost, slope, point.weights, direction, slope(point.weights), point.cost, earlier_cost, c2=flatness
        )
    return None if best is point else best

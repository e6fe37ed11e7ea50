"""Conjugate gradient: direction = -g + beta * last direction, with g the gradient and h the one before.

Fletcher and Reeves take beta = g'g / h'h, and Polak and Ribiere g'(g - h) / h'h. The directions restart from
-g after as many steps as there are weights, and when beta is negative.
"""

from dataclasses import dataclass
from typing import Literal

from softsense.core.arrays import Vector
from softsense.core.problem import Point
from softsense.core.solvers.base import Method, Search, Steps, option
from softsense.core.solvers.line_descent import FLATNESS, LineOptions, Turn, descend

Formula = Literal["polak_ribiere", "fletcher_reeves"]


@dataclass(frozen=True)
class ConjugateOptions(LineOptions):
    flatness: float = option(0.2, FLATNESS, gt=1e-4, lt=0.5)
    formula: Formula = option("polak_ribiere", "How much of the last direction is kept.")


def solve(search: Search, options: ConjugateOptions) -> Steps:
    def new_turn() -> Turn:
        direction: Vector | None = None
        steps = 0

        def turn(before: Point, now: Point) -> Vector:
            nonlocal direction, steps
            g, h = now.gradient, before.gradient
            beta = float(g @ (g - h if options.formula == "polak_ribiere" else g) / (h @ h))
            steps += 1
            if beta < 0 or steps == len(g):
                beta, steps = 0.0, 0
            direction = beta * (-h if direction is None else direction) - g
            return direction

        return turn

    return descend(search, options, new_turn, scaled=False)


METHOD = Method(
    "Conjugate gradient, by Polak-Ribiere or Fletcher-Reeves",
    solve,
    ConjugateOptions,
    max_iterations=2_000,
    patience=200,
)

"""Giving a method its best step size, so that no comparison is won against a badly set rival."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from benchmarks.papers.cases import Case
from benchmarks.papers.runs import Run, over_seeds, run

PILOT_SEEDS = 3
# Powers of two. The best of the first pass is then tried twice and sqrt(2) times larger and smaller.
FIRST_PASS = (-1, 1, 3, 5, 7)
REFINEMENTS = (1, 0.5)


class Tuned(NamedTuple):
    setting: float
    runs: list[Run]


def best_setting(one: Callable[[float, int], Run], goal: float = 0) -> float:
    """The setting for `one(setting, seed)` with the fewest iterations to the goal, or else the lowest E."""

    def score(power: float) -> tuple[float, float]:
        pilots = [one(2.0**power, seed) for seed in range(PILOT_SEEDS)]
        iterations = np.mean([pilot.iterations_to(goal) for pilot in pilots]) if goal else 0
        return float(iterations), float(np.prod([pilot.lowest for pilot in pilots]))

    best: float = min(FIRST_PASS, key=score)
    for step in REFINEMENTS:
        best = min((best, best - step, best + step), key=score)
    return 2.0**best


def tuned(one: Callable[[float, int], Run], goal: float = 0) -> Tuned:
    setting = best_setting(one, goal)
    return Tuned(setting, over_seeds(lambda seed: one(setting, seed)))


def at_rate(
    case: Case, method: str, published: bool, iterations: int, goal: float = 0
) -> Callable[[float, int], Run]:
    return lambda rate, seed: run(case, method, published, iterations, seed, goal, learning_rate=rate)

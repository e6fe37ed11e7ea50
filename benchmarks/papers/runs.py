"""One training run as an error curve. E is the mean squared error over the training target's variance."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from time import thread_time
from typing import Any

import numpy as np

from benchmarks import data, ours
from benchmarks.papers.cases import Case
from softsense.core import training
from softsense.core.arrays import Matrix, Vector
from softsense.core.curves import first_at
from softsense.core.errors import Untrainable
from softsense.core.fit import Fitted
from softsense.core.solvers import METHODS
from softsense.core.split import SplitRule

SEEDS = 10
MODES = {True: "as published", False: "our defaults"}


@dataclass(frozen=True)
class Run:
    """E and the CPU time at each iteration, and the best weights' E on the checking rows."""

    errors: Vector
    seconds: Vector
    checking: float = math.nan

    @property
    def lowest(self) -> float:
        return float(self.errors.min())

    def iterations_to(self, level: float) -> float:
        place = first_at(self.errors, level)
        return math.inf if place is None else place

    def seconds_to(self, level: float) -> float:
        place = first_at(self.errors, level)
        return math.inf if place is None else float(self.seconds[place])


def train(case: Case, seed: int, **recipe: Any) -> tuple[Fitted, list[training.Record]]:
    """The seed alone sets the first weights, so all methods share them."""
    # The thread's CPU time stands still while another process has the core.
    return ours.train(
        data.as_columns(case.rows),
        thread_time,
        seed=seed,
        hidden=(case.hidden,),
        activation="logistic",
        output="logistic",
        split=SplitRule(test_rows=case.checking, validation_fraction=0),
        **recipe,
    )


@cache
def run(
    case: Case, method: str, published: bool, iterations: int, seed: int, goal: float = 0, **options: Any
) -> Run:
    """Stops early once E is at the goal."""
    variance = float(case.training[:, -1].var())
    try:
        fitted, history = train(
            case,
            seed,
            method=method,
            published=published,
            max_iterations=iterations,
            target_rmse=math.sqrt(goal * variance),
            options=METHODS[method].options(**options),
        )
    except Untrainable:  # It diverged from the first weights.
        return Run(np.array([math.inf]), np.zeros(1), math.inf)
    _, seconds, rmse, _ = np.array(history).T
    checking = fitted.metrics["test"].rmse ** 2 / variance if case.checking else math.nan
    return Run(rmse**2 / variance, seconds.copy(), checking)


def over_seeds(one: Callable[[int], Run]) -> list[Run]:
    return [one(seed) for seed in range(SEEDS)]


def stacked(runs: Sequence[Run]) -> Matrix:
    """The lowest E so far, as (seeds, iterations). A run that ended early keeps its last value."""
    length = max(len(each.errors) for each in runs)
    return np.array(
        [np.pad(np.minimum.accumulate(each.errors), (0, length - len(each.errors)), "edge") for each in runs]
    )

"""The one training loop. It owns history, stopping and the best weights; a solver only proposes steps."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from time import perf_counter
from typing import NamedTuple

import numpy as np

from softsense.core.arrays import Vector
from softsense.core.problem import Objective, Point
from softsense.core.solvers.base import Method, Options, Search, Stop

# A run has diverged once its error is this many times what the first weights had.
DIVERGENCE = 1e8
# The history has every iteration up to this one, and then thins out, so that any run's stays small.
FULL_HISTORY = 100_000


class Record(NamedTuple):
    """One iteration of the history. Without validation rows, their error is NaN."""

    iteration: int
    seconds: float
    train_rmse: float
    validation_rmse: float


@dataclass(frozen=True)
class Budget:
    max_iterations: int
    max_seconds: float = math.inf
    target_rmse: float = -math.inf
    patience: int | None = None
    """If set, validation rows choose the weights, and stop a run that is this far past their best."""


class Interrupted(Exception):
    def __init__(self, stop: Stop) -> None:
        self.stop = stop


@dataclass
class Watch:
    """A window on a run. Another thread may read the history and progress, and set `cancelled`."""

    history: list[Record] = field(default_factory=list)
    progress: float = 0.0
    cancelled: bool = False
    deadline: float = math.inf
    clock: Callable[[], float] = perf_counter
    parent: "Watch | None" = None

    def aside(self) -> "Watch":
        """For a further run that is cancelled with this one, but stays out of its history."""
        return Watch(clock=self.clock, parent=self)

    def checkpoint(self) -> None:
        if (self.parent or self).cancelled:
            raise Interrupted(Stop.CANCELLED)
        if self.clock() > self.deadline:
            raise Interrupted(Stop.MAX_SECONDS)


@dataclass(frozen=True)
class Outcome:
    """The best weights seen, the iteration that had them, and why the run ended."""

    weights: Vector
    iteration: int
    stop: Stop


def train(
    objective: Objective,
    weights: Vector,
    method: Method,
    options: Options,
    budget: Budget,
    *,
    rng: np.random.Generator,
    watch: Watch,
    published: bool = False,
    validation_rmse: Callable[[Vector], float] | None = None,
    unit: float = 1.0,
) -> Outcome:
    """Run a solver from these weights. `unit` turns the problem's residuals into the target's unit."""
    began = watch.clock()
    best, best_score, best_iteration, decay = weights, math.inf, 0, objective.decay
    latest: Record | None = None

    def review(iteration: int, point: Point) -> Stop | None:
        nonlocal best, best_score, best_iteration, decay, latest
        if not (point.error <= DIVERGENCE * start.cost and math.isfinite(point.cost)):
            return Stop.DIVERGED
        error = unit * math.sqrt(point.error / objective.problem.rows)
        validation = unit * validation_rmse(point.weights) if validation_rmse else math.nan
        seconds = watch.clock() - began
        latest = Record(iteration, seconds, error, validation)
        if iteration < FULL_HISTORY or iteration > 1.0001 * watch.history[-1].iteration:
            watch.history.append(latest)
        watch.progress = min(1.0, max(iteration / budget.max_iterations, seconds / budget.max_seconds))
        score = point.cost if budget.patience is None else validation
        if budget.patience is None and objective.decay != decay:
            # The solver has retuned the decay, so earlier costs no longer compare.
            best_score, decay = math.inf, objective.decay
        if score < best_score or error <= budget.target_rmse:
            best, best_score, best_iteration = point.weights, score, iteration
        if error <= budget.target_rmse:
            return Stop.TARGET_RMSE
        if budget.patience is not None and iteration - best_iteration >= budget.patience:
            return Stop.EARLY_STOPPING
        return Stop.MAX_ITERATIONS if iteration >= budget.max_iterations else None

    # A wild trial may overflow; its cost is then not finite, and no comparison accepts it.
    with np.errstate(all="ignore"):
        try:
            point = start = objective.at(weights)
            steps = method.solve(Search(objective, start, rng, published), options)
            iteration = 0
            while not (stop := review(iteration, point)):
                watch.deadline = began + budget.max_seconds
                watch.checkpoint()
                point, iteration = next(steps), iteration + 1
        except StopIteration as end:
            stop = Stop(end.value)
        except Interrupted as interruption:
            stop = interruption.stop
    if latest and latest is not watch.history[-1]:
        watch.history.append(latest)
    watch.deadline = math.inf
    return Outcome(best, best_iteration, stop)

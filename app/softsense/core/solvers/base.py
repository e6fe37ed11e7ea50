"""What a training method is: typed options, and a generator that proposes one point per iteration."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, ClassVar, TypeVar

import numpy as np

from softsense.core.problem import Objective, Point

T = TypeVar("T")


class Stop(StrEnum):
    """Why training ended."""

    CONVERGED = "converged"
    STALLED = "stalled"
    DIVERGED = "diverged"
    EARLY_STOPPING = "early_stopping"
    TARGET_RMSE = "target_rmse"
    MAX_ITERATIONS = "max_iterations"
    MAX_SECONDS = "max_seconds"
    CANCELLED = "cancelled"


Steps = Generator[Point, None, Stop]


@dataclass(frozen=True)
class Options:
    """A method's own settings. The API reads their types, bounds and descriptions from the fields."""

    __pydantic_config__: ClassVar[dict[str, Any]] = {"extra": "forbid", "allow_inf_nan": False}


def option(default: T, description: str, **bounds: float) -> T:
    """A field of Options. Bounds are named gt, ge, lt and le."""
    return field(default=default, metadata={"description": description, **bounds})


@dataclass(frozen=True)
class Search:
    """What every solver is given."""

    objective: Objective
    start: Point
    rng: np.random.Generator
    published: bool


@dataclass(frozen=True)
class Method:
    """A solver with the budgets that suit the cost of its iterations."""

    summary: str
    solve: Callable[[Search, Any], Steps]
    options: type[Options]
    max_iterations: int
    patience: int
    """Iterations without a better validation error before training stops."""
    max_weights: int = 100_000
    limited_by: str = "memory"

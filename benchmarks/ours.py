"""Training as the worker does it, on all rows and without decay."""

from collections.abc import Callable, Mapping
from time import perf_counter
from typing import Any

from softsense.core.arrays import Vector
from softsense.core.examples import Examples
from softsense.core.fit import Fitted, fit
from softsense.core.plan import make_plan
from softsense.core.recipe import Recipe
from softsense.core.split import SplitRule
from softsense.core.training import Record, Watch

ALL_ROWS = SplitRule(test_fraction=0, validation_fraction=0)


def train(
    columns: Mapping[str, Vector], clock: Callable[[], float] = perf_counter, **recipe: Any
) -> tuple[Fitted, list[Record]]:
    """The target is the column `y`."""
    watch = Watch(clock=clock)
    plan = make_plan(
        Examples.of_columns(columns, "y"),
        Recipe(**{"method": "marquardt", "split": ALL_ROWS, "weight_decay": 0} | recipe),
    )
    return fit(plan, watch), watch.history

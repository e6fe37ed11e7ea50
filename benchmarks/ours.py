"""Training as the worker does it, on all rows and without decay."""

from collections.abc import Mapping
from typing import Any

from softsense.core.arrays import Vector
from softsense.core.fit import Fitted, fit
from softsense.core.plan import Recipe, make_plan
from softsense.core.split import SplitRule
from softsense.core.training import Record, Watch

ALL_ROWS = SplitRule(test_fraction=0, validation_fraction=0)


def train(columns: Mapping[str, Vector], **recipe: Any) -> tuple[Fitted, list[Record]]:
    """The target is the column `y`."""
    watch, inputs = Watch(), [name for name in columns if name != "y"]
    plan = make_plan(columns, "y", inputs, Recipe(**{"split": ALL_ROWS, "weight_decay": 0} | recipe))
    return fit(plan, watch), watch.history

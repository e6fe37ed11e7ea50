"""From columns and wishes to a checked plan. Whatever can be known before training is refused here."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from softsense.core.arrays import Vector
from softsense.core.errors import Untrainable
from softsense.core.network import Activation, Network, Output
from softsense.core.solvers import METHODS
from softsense.core.solvers.base import Options
from softsense.core.split import Split, SplitRule
from softsense.core.training import Budget

# Beside the summed squared error of a standardised target, so it matters less as rows are added.
WEIGHT_DECAY = 0.2
MIN_UNITS, MAX_UNITS = 2, 10
ROWS_PER_WEIGHT = 3
# Squares of larger values, or of smaller differences, leave the range of float64.
MAX_VALUE = 1e100


@dataclass(frozen=True)
class Recipe:
    """How to train. None leaves the choice to the method and the data."""

    method: str = "marquardt"
    options: Options | None = None
    hidden: tuple[int, ...] | None = None
    activation: Activation = "tanh"
    output: Output = "linear"
    seed: int = 0
    published: bool = False
    weight_decay: float | None = None
    max_iterations: int | None = None
    max_seconds: float | None = None
    target_rmse: float | None = None
    split: SplitRule = field(default_factory=SplitRule)


@dataclass(frozen=True)
class Plan:
    """A recipe with every choice made. Columns are whole; the split picks their usable rows."""

    recipe: Recipe
    columns: Mapping[str, Vector]
    target: str
    inputs: Sequence[str]
    split: Split
    network: Network
    weight_decay: float
    budget: Budget


def make_plan(columns: Mapping[str, Vector], target: str, inputs: Sequence[str], recipe: Recipe) -> Plan:
    """Rows with a NaN in the target or an input are left out."""
    split = _split_usable_rows(columns, target, inputs, recipe)
    if np.ptp(columns[target][split.train]) < 1 / MAX_VALUE:
        raise Untrainable(
            f"The target {target!r} is constant, at {columns[target][split.train[0]]:g}, in all "
            f"{len(split.train):,} training rows. Choose a target that varies, or add rows where it does."
        )
    if not any(np.ptp(columns[name][split.train]) for name in inputs):
        raise Untrainable("Every input is constant in the training rows. Choose inputs that vary.")

    method = METHODS[recipe.method]
    units = MAX_UNITS if recipe.published else len(split.train) // (ROWS_PER_WEIGHT * (len(inputs) + 2))
    hidden = recipe.hidden or (min(max(units, MIN_UNITS), MAX_UNITS),)
    network = Network(len(inputs), hidden, recipe.activation, recipe.output)
    if network.size > method.max_weights:
        raise Untrainable(
            f"{len(inputs):,} inputs and hidden layers of {list(hidden)} make {network.size:,} weights. "
            f"The limit for {recipe.method} is {method.max_weights:,}, set by {method.limited_by}. "
            "Reduce `hidden` or `inputs`."
        )

    budget = Budget(
        recipe.max_iterations or method.max_iterations,
        recipe.max_seconds or math.inf,
        -math.inf if recipe.target_rmse is None else recipe.target_rmse,
        method.patience if len(split.validation) and not recipe.published else None,
    )
    decay = WEIGHT_DECAY if recipe.weight_decay is None else recipe.weight_decay
    return Plan(recipe, columns, target, inputs, split, network, 0.0 if recipe.published else decay, budget)


def _split_usable_rows(
    columns: Mapping[str, Vector], target: str, inputs: Sequence[str], recipe: Recipe
) -> Split:
    usable = np.ones(len(columns[target]), bool)
    gaps = {}
    for name in (target, *inputs):
        if (np.abs(columns[name]) > MAX_VALUE).any():
            raise Untrainable(f"{name!r} holds values beyond {MAX_VALUE:g}. Empty those cells.")
        missing = np.isnan(columns[name])
        gaps[name] = int(missing.sum())
        usable &= ~missing
    try:
        return recipe.split.apply(np.flatnonzero(usable), np.random.default_rng(recipe.seed))
    except Untrainable as shortage:
        worst = max(gaps, key=gaps.__getitem__)
        cause = f" {worst!r} is missing in {gaps[worst]:,} of {len(usable):,} rows." if gaps[worst] else ""
        raise Untrainable(f"Too few rows to train for {target!r}. {shortage}{cause}") from None

"""From columns and wishes to a checked plan. Whatever can be known before training is refused here."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from softsense.core.arrays import Vector
from softsense.core.errors import Untrainable
from softsense.core.examples import Examples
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
    """A recipe with every choice made."""

    recipe: Recipe
    examples: Examples
    columns: Sequence[Vector]
    """Each of the examples' inputs at every row."""
    split: Split
    left_out: Mapping[str, int]
    network: Network
    weight_decay: float
    budget: Budget


def make_plan(examples: Examples, recipe: Recipe) -> Plan:
    columns, _ = examples.inputs.compute(examples.present, examples.history)
    split, left_out = _split_usable_rows(examples, columns, recipe)
    target, inputs, actual = examples.target, examples.sources, examples.actual[split.train]
    if np.ptp(actual) < 1 / MAX_VALUE:
        raise Untrainable(
            f"The target {target!r} is constant, at {actual[0]:g}, in all "
            f"{len(split.train):,} training rows. Choose a target that varies, or add rows where it does."
        )
    if not any(np.ptp(column[split.train]) for column in columns):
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
    return Plan(
        recipe, examples, columns, split, left_out, network, 0.0 if recipe.published else decay, budget
    )


def _split_usable_rows(
    examples: Examples, columns: Sequence[Vector], recipe: Recipe
) -> tuple[Split, dict[str, int]]:
    wanted = ~np.isnan(examples.actual)
    usable, blank, gaps = wanted.copy(), wanted.copy(), {}
    for name, values in ((examples.target, examples.actual), *zip(examples.sources, columns, strict=True)):
        if (np.abs(values) > MAX_VALUE).any():
            raise Untrainable(f"{name!r} holds values beyond {MAX_VALUE:g}. Empty those cells.")
        missing = np.isnan(values)
        gaps[name] = int((missing & wanted).sum())
        usable &= ~missing
        if name != examples.target:
            blank &= missing

    worst = max(gaps, key=gaps.__getitem__)
    reasons = {
        **examples.left_out,
        "have no tag values at their time": int(blank.sum()),
        f"lack an input, most often {worst!r}": int((wanted & ~usable & ~blank).sum()),
    }
    left_out = {reason: count for reason, count in reasons.items() if count}
    try:
        return recipe.split.apply(np.flatnonzero(usable), np.random.default_rng(recipe.seed)), left_out
    except Untrainable as shortage:
        causes = "".join(f" {count:,} rows {reason}." for reason, count in left_out.items())
        raise Untrainable(f"Too few rows to train for {examples.target!r}. {shortage}{causes}") from None

"""From columns and wishes to a checked plan. Whatever can be known before training is refused here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from softsense.core.arrays import Matrix, Rows, Vector
from softsense.core.errors import Untrainable
from softsense.core.examples import Examples
from softsense.core.network import Network
from softsense.core.recipe import Recipe
from softsense.core.series import SECOND
from softsense.core.solvers import METHODS
from softsense.core.solvers.base import Method
from softsense.core.split import Split

SAMPLE_ROWS, MIN_SAMPLE_ROWS, SAMPLE_CELLS = 5_000, 500, 1_000_000
# A search gives a network about this many features at most.
SEARCH_FEATURES = 32
MIN_UNITS, MAX_UNITS = 2, 10
ROWS_PER_WEIGHT = 3
# Squares of larger values, or of smaller differences, leave the range of float64.
MAX_VALUE = 1e100
# Well within what an import accepts, since a search may wrap a name in a formula.
MAX_NAME = 1_000


@dataclass(frozen=True)
class Plan:
    """A recipe, and the rows that it is to be tried on."""

    recipe: Recipe
    examples: Examples
    columns: Sequence[Vector]
    """Each of the examples' inputs at every row."""
    split: Split
    left_out: Mapping[str, int]

    @property
    def lab_delay(self) -> int:
        """In ticks. Rows without timestamps have none."""
        return round(self.recipe.lab_delay_seconds * SECOND) * self.examples.inputs.timed

    def matrix(self, rows: Rows) -> Matrix:
        return np.array([column[rows] for column in self.columns])

    def network(self) -> Network:
        """The shape that a solver is to train."""
        recipe, inputs = self.recipe, len(self.columns)
        units = MAX_UNITS if recipe.published else len(self.split.train) // (ROWS_PER_WEIGHT * (inputs + 2))
        return Network(
            inputs,
            recipe.hidden or (min(max(units, MIN_UNITS), MAX_UNITS),),
            recipe.activation,
            recipe.output,
        )


def thinned(rows: Rows, width: int) -> Rows:
    """Enough of the rows, evenly spaced, to estimate a statistic of so many columns."""
    return rows[:: 1 + len(rows) // min(SAMPLE_ROWS, max(SAMPLE_CELLS // width, MIN_SAMPLE_ROWS))]


def make_plan(examples: Examples, recipe: Recipe) -> Plan:
    if len(name := max(examples.target, *examples.inputs.tags, *examples.sources, key=len)) > MAX_NAME:
        raise Untrainable(
            f"The name {name[:40]!r}... has {len(name):,} characters, and the limit is {MAX_NAME:,}. Shorten it."
        )
    columns, _ = examples.inputs.compute(examples.present, examples.history)
    split, left_out = _split_usable_rows(examples, columns, recipe)
    target, actual = examples.target, examples.actual[split.train]
    if np.ptp(actual) < 1 / MAX_VALUE:
        raise Untrainable(
            f"The target {target!r} is constant, at {actual[0]:g}, in all "
            f"{len(split.train):,} training rows. Choose a target that varies, or add rows where it does."
        )
    if not any(np.ptp(column[split.train]) for column in columns):
        raise Untrainable("Every input is constant in the training rows. Choose inputs that vary.")

    plan = Plan(recipe, examples, columns, split, left_out)
    if recipe.method in METHODS:
        _check_size(plan.network(), recipe.method, METHODS[recipe.method])
    elif recipe.hidden:
        _check_size(
            Network(min(len(columns), SEARCH_FEATURES), recipe.hidden), recipe.method, METHODS["marquardt"]
        )
    return plan


def _check_size(network: Network, name: str, method: Method) -> None:
    if network.size > method.max_weights:
        raise Untrainable(
            f"{network.inputs:,} inputs and hidden layers of {list(network.hidden)} make {network.size:,} weights. "
            f"The limit for {name} is {method.max_weights:,}, set by {method.limited_by}. "
            "Reduce `hidden` or `inputs`."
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
    # A search holds out blocks of the training rows in turn, so it needs no validation rows.
    rule = recipe.split if recipe.method in METHODS else replace(recipe.split, validation_fraction=0)
    try:
        return rule.apply(np.flatnonzero(usable), np.random.default_rng(recipe.seed)), left_out
    except Untrainable as shortage:
        causes = "".join(f" {count:,} rows {reason}." for reason, count in left_out.items())
        raise Untrainable(f"Too few rows to train for {examples.target!r}. {shortage}{causes}") from None

"""Simulated plants, each hard in one way. The target is `y`, and its noise has a deviation of NOISE."""

import numpy as np
from scipy.signal import lfilter

from benchmarks.data import in_time
from softsense.core.examples import Examples
from softsense.core.fit import fit
from softsense.core.plan import make_plan
from softsense.core.recipe import Recipe
from softsense.core.search import SEARCHES
from softsense.core.series import HOUR
from softsense.core.split import SplitRule
from softsense.core.training import Watch

NOISE = 0.3
MINUTE = HOUR // 60


def lagged(values, lag):
    kept = np.exp(-1 / lag)
    return lfilter([1 - kept], [1, -kept], values)


def wander(rng, tags, rows, memory=0):
    """Unit variance, and a time constant of `memory` rows."""
    shocks = rng.normal(size=(tags, rows + 5 * memory))
    return lagged(shocks, memory)[:, -rows:] / np.tanh(0.5 / memory) ** 0.5 if memory else shocks


def collinear(rng, tags, rows, memory=0, causes=3, own=0.5):
    x = rng.normal(size=(tags, causes)) @ wander(rng, causes, rows, memory) / causes**0.5
    return x + own * wander(rng, tags, rows, memory)


def table(rng, x, truth):
    columns = {f"x{place}": 100 + values for place, values in enumerate(x)}
    return columns | {"y": 50 + truth + NOISE * rng.normal(size=len(truth))}


def straight(rng, rows=300, tags=6, memory=0):
    x = collinear(rng, tags, rows, memory)
    return table(rng, x, np.array([2, -1.5, 1])[:tags] @ x[:3])


def bent(rng, rows=400, tags=6, memory=0):
    x = wander(rng, tags, rows, memory)
    return table(rng, x, 2 * np.tanh(1.5 * x[0]) + x[1] * x[2])


def delayed(rng, rows=800, tags=3):
    """x0 acts after 7 rows, and x1 after 2 and through a lag of 4."""
    x = wander(rng, tags, rows + 30, 5)
    return table(rng, x[:, 30:], (2 * np.roll(x[0], 7) - 2 * lagged(np.roll(x[1], 2), 4))[30:])


def seasons(rng, rows=600):
    """x0 tells the grade, and nothing tells the movement within one."""
    winter = np.arange(rows) // 45 % 2
    return table(rng, wander(rng, 4, rows) + 8 * np.outer([1, 0, 0, 0], winter), 6.0 * winter)


def closed_loop(rng, rows=400):
    """An unmeasured upset raises y, and a controller answers with x0, which lowers it. So x0 seems to raise it."""
    upset, x = wander(rng, 1, rows, 3)[0], wander(rng, 3, rows, 3)
    x[0] = 0.8 * upset + 0.2 * x[0]
    return table(rng, x, 2 * upset - 1.5 * x[0] + x[1])


def every(step, columns):
    return in_time(columns, step * np.arange(len(columns["y"])))


def train(data, method="auto", test_rows=None, watch=None, options=None, **recipe):
    examples = data if isinstance(data, Examples) else Examples.of_columns(data, "y")
    options = SEARCHES[method].options(**options) if options else None
    recipe = Recipe(method, options, split=SplitRule(test_rows=test_rows), **recipe)
    return fit(make_plan(examples, recipe), watch or Watch())

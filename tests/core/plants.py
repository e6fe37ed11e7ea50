"""Small made-up data, and short ways to train on them."""

import numpy as np

from softsense.core.examples import Examples
from softsense.core.fit import fit
from softsense.core.plan import make_plan
from softsense.core.recipe import Recipe
from softsense.core.split import SplitRule
from softsense.core.training import Watch
from softsense.services.methods import EVERY

ALL_ROWS = SplitRule(test_fraction=0, validation_fraction=0)


def curved(rows=200, noise=0.05, seed=0):
    rng = np.random.default_rng(seed)
    a, b, c = rng.uniform(-1, 1, (3, rows))
    y = np.sin(2 * a) + b * c + noise * rng.normal(size=rows)
    return {"a": 100 + 10 * a, "b": b / 1000, "c": c, "y": 50 + 10 * y}


def run(columns, watch=None, method="marquardt", options=None, **recipe):
    watch = watch or Watch()
    recipe = Recipe(method, EVERY[method].options(**options or {}), **recipe)
    plan = make_plan(Examples.of_columns(columns, "y"), recipe)
    return fit(plan, watch), watch.history


def weights(fitted):
    return fitted.model.estimator.regressor.ensembles[0].weights[0]


def first_weights(fitted):
    return fitted.model.estimator.regressor.ensembles[0].network.first_weights(np.random.default_rng(0))


def train_errors(history):
    return np.array([record.train_rmse for record in history])

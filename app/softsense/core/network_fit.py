"""Training one network, by one of the solvers, on all of a plan's inputs."""

import math
from dataclasses import replace

import numpy as np

from softsense.core.arrays import Matrix, Rows, Vector
from softsense.core.baselines import linear_held_out
from softsense.core.errors import Untrainable
from softsense.core.estimator import Estimator
from softsense.core.lesson import Learnt, Lesson
from softsense.core.network_problem import NetworkProblem
from softsense.core.novelty import Novelty
from softsense.core.plan import Plan, thinned
from softsense.core.problem import Objective
from softsense.core.regressor import Ensemble, Regressor
from softsense.core.scaling import Scale, input_signal
from softsense.core.solvers import METHODS
from softsense.core.solvers.base import Stop
from softsense.core.training import Budget, Outcome, Watch, train

# Beside the summed squared error of a standardised target, so it matters less as rows are added.
WEIGHT_DECAY = 0.2
MIN_VALIDATION_ERRORS = 5
# The validation rows chose the weights, which flatters their errors about as fitting this many numbers would.
CHOSEN_BY_VALIDATION = 4
# With this many rows per weight, training errors say enough about later ones.
ROWS_PER_WEIGHT = 3


def learn(plan: Plan, watch: Watch) -> Lesson:
    recipe, method, split = plan.recipe, METHODS[plan.recipe.method], plan.split
    budget = Budget(
        recipe.max_iterations or method.max_iterations,
        recipe.max_seconds or math.inf,
        -math.inf if recipe.target_rmse is None else recipe.target_rmse,
        method.patience if len(split.validation) and not recipe.published else None,
    )
    learnt, outcome = _fit(plan, split.train, split.validation, budget, watch)
    if outcome.stop is Stop.DIVERGED and outcome.iteration == 0:
        raise Untrainable(
            f"{recipe.method} diverged without improving on its first weights. "
            "Lower the step size in `options`, such as `learning_rate`, or leave it at its default."
        )

    def again(rows: Rows) -> Learnt:
        # With no rows left to stop it, it runs as long as proved best before.
        as_long = replace(budget, max_iterations=max(1, outcome.iteration), patience=None)
        return _fit(plan, rows, rows[:0], as_long, watch.aside())[0]

    return Lesson(learnt, _misses(plan, learnt.estimator), again, outcome.stop, outcome.iteration)


def _fit(
    plan: Plan, rows: Rows, validation_rows: Rows, budget: Budget, watch: Watch
) -> tuple[Learnt, Outcome]:
    recipe, method, actual = plan.recipe, METHODS[plan.recipe.method], plan.examples.actual
    network = plan.network()
    scales = tuple(Scale.standard(column[rows]) for column in plan.columns)
    target_scale = Scale.for_target(actual[rows], network.output)

    def signal(rows: Rows) -> Matrix:
        return input_signal(scales, (column[rows] for column in plan.columns), len(rows))

    def problem(rows: Rows, shortcuts: bool) -> NetworkProblem:
        scaled = target_scale.apply(actual[rows])
        return NetworkProblem(network, signal(rows), scaled, shortcuts=shortcuts, checkpoint=watch.checkpoint)

    validation = problem(validation_rows, shortcuts=False)

    def validation_rmse(weights: Vector) -> float:
        return math.sqrt(validation.errors(weights[None])[0] / validation.rows)

    decay = 0.0 if recipe.published else WEIGHT_DECAY if recipe.weight_decay is None else recipe.weight_decay
    # Decay is stated against a target of variance 1, and a logistic output's target has less.
    decay *= float(target_scale.apply(actual[rows]).var())
    rng = np.random.default_rng(recipe.seed)
    outcome = train(
        Objective(problem(rows, shortcuts=not recipe.published), decay),
        network.first_weights(rng),
        method,
        recipe.options or method.options(),
        budget,
        rng=rng,
        watch=watch,
        published=recipe.published,
        validation_rmse=validation_rmse if validation.rows else None,
        unit=target_scale.spread,
    )
    regressor = Regressor(np.zeros(len(scales) + 1), (Ensemble(network, outcome.weights[None]),))
    novelty = Novelty.learn(signal(thinned(rows, len(scales)))[:-1])
    return Learnt(plan.examples.inputs, Estimator(scales, target_scale, regressor, novelty), rows), outcome


def _misses(plan: Plan, estimator: Estimator) -> Vector:
    """From the validation rows; failing those, from the best evidence that the training rows give."""
    split, size, width = plan.split, plan.network().size, len(plan.columns)
    held_out = len(split.validation) >= MIN_VALIDATION_ERRORS
    rows = thinned(split.validation if held_out else split.train, width)
    features, actual = plan.matrix(rows), plan.examples.actual[rows]
    misses = estimator.misses(features, estimator.estimate(features).values, actual)
    if held_out:
        return misses * (1 + CHOSEN_BY_VALIDATION / len(rows))
    if len(split.train) >= ROWS_PER_WEIGHT * size:
        return misses / (1 - size / len(split.train))
    # A network with nearly a weight per row can fit anything, so its own errors say nothing.
    linear = estimator.misses(features, linear_held_out(features, actual), actual)
    return max(misses, linear, key=lambda errors: float(np.mean(errors**2)))

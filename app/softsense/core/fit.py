"""Carrying out a plan: scale, train, and score the model through its own prediction code."""

import math
from dataclasses import dataclass

import numpy as np

from softsense.core.arrays import Rows, Vector
from softsense.core.errors import Untrainable
from softsense.core.estimator import BLOCK_ROWS, Estimator
from softsense.core.metrics import Metrics, score
from softsense.core.model import Model
from softsense.core.network_problem import NetworkProblem
from softsense.core.plan import Plan
from softsense.core.problem import Objective
from softsense.core.scaling import Scale, input_signal
from softsense.core.solvers import METHODS
from softsense.core.solvers.base import Stop
from softsense.core.tag import Tag
from softsense.core.training import Outcome, Watch, train

MIN_TRAIN_R2 = 0.05


@dataclass(frozen=True)
class Fitted:
    model: Model
    outcome: Outcome
    metrics: dict[str, Metrics]


def fit(plan: Plan, watch: Watch) -> Fitted:
    examples, rows = plan.examples, plan.split.train
    scales = tuple(Scale.standard(column[rows]) for column in plan.columns)
    target_scale = Scale.for_target(examples.actual[rows], plan.network.output)
    outcome = _train(plan, scales, target_scale, watch)
    if outcome.stop is Stop.DIVERGED and outcome.iteration == 0:
        raise Untrainable(
            f"{plan.recipe.method} diverged without improving on its first weights. "
            "Lower the step size in `options`, such as `learning_rate`, or leave it at its default."
        )
    estimator = Estimator(scales, target_scale, plan.network, outcome.weights)
    metrics = {part: _score(estimator, plan, rows) for part, rows in vars(plan.split).items()}

    def seen(name: str, values: Vector) -> Tag:
        return Tag.seen(name, examples.units.get(name), values[rows])

    model = Model(
        seen(examples.target, examples.actual),
        tuple(seen(tag, examples.present[tag]) for tag in examples.inputs.tags),
        examples.inputs,
        tuple(map(seen, examples.sources, plan.columns)),
        estimator,
        untrained=outcome.iteration == 0 or (metrics["train"].r2 or 0) < MIN_TRAIN_R2,
    )
    return Fitted(model, outcome, metrics)


def _train(plan: Plan, scales: tuple[Scale, ...], target_scale: Scale, watch: Watch) -> Outcome:
    recipe, method, actual = plan.recipe, METHODS[plan.recipe.method], plan.examples.actual

    def problem(rows: Rows, shortcuts: bool) -> NetworkProblem:
        signal = input_signal(scales, (column[rows] for column in plan.columns), len(rows))
        scaled = target_scale.apply(actual[rows])
        return NetworkProblem(plan.network, signal, scaled, shortcuts=shortcuts, checkpoint=watch.checkpoint)

    validation = problem(plan.split.validation, shortcuts=False)

    def validation_rmse(weights: Vector) -> float:
        return math.sqrt(validation.errors(weights[None])[0] / validation.rows)

    # Decay is stated against a target of variance 1, and a logistic output's target has less.
    variance = float(target_scale.apply(actual[plan.split.train]).var())
    rng = np.random.default_rng(recipe.seed)
    return train(
        Objective(problem(plan.split.train, shortcuts=not recipe.published), plan.weight_decay * variance),
        plan.network.first_weights(rng),
        method,
        recipe.options or method.options(),
        plan.budget,
        rng=rng,
        watch=watch,
        published=recipe.published,
        validation_rmse=validation_rmse if validation.rows else None,
        unit=target_scale.spread,
    )


def _score(estimator: Estimator, plan: Plan, rows: Rows) -> Metrics:
    blocks = np.array_split(rows, 1 + len(rows) // BLOCK_ROWS)
    estimates = [estimator.estimate(np.array([column[b] for column in plan.columns])) for b in blocks]
    return score(np.concatenate(estimates), plan.examples.actual[rows])

"""Carrying out a plan: scale, train, and score the model through its own prediction code."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from softsense.core.arrays import Rows, Vector
from softsense.core.errors import Untrainable
from softsense.core.metrics import Metrics, score
from softsense.core.model import BLOCK_ROWS, Model, Tag
from softsense.core.network_problem import NetworkProblem
from softsense.core.plan import Plan
from softsense.core.problem import Objective
from softsense.core.scaling import Scale, input_signal
from softsense.core.solvers import METHODS
from softsense.core.solvers.base import Stop
from softsense.core.training import Outcome, Watch, train

MIN_TRAIN_R2 = 0.05


@dataclass(frozen=True)
class Fitted:
    model: Model
    outcome: Outcome
    metrics: dict[str, Metrics]


def fit(plan: Plan, watch: Watch, units: Mapping[str, str | None] | None = None) -> Fitted:
    def describe(name: str) -> Tag:
        values = plan.columns[name][plan.split.train]
        scale = (
            Scale.for_target(values, plan.network.output) if name == plan.target else Scale.standard(values)
        )
        return Tag(name, (units or {}).get(name), float(values.min()), float(values.max()), scale)

    target, inputs = describe(plan.target), tuple(map(describe, plan.inputs))
    outcome = _train(plan, target, inputs, watch)
    if outcome.stop is Stop.DIVERGED and outcome.iteration == 0:
        raise Untrainable(
            f"{plan.recipe.method} diverged without improving on its first weights. "
            "Lower the step size in `options`, such as `learning_rate`, or leave it at its default."
        )
    model = Model(target, inputs, plan.network, outcome.weights)
    metrics = {part: _score(model, plan, rows) for part, rows in vars(plan.split).items()}
    untrained = outcome.iteration == 0 or (metrics["train"].r2 or 0) < MIN_TRAIN_R2
    return Fitted(replace(model, untrained=untrained), outcome, metrics)


def _train(plan: Plan, target: Tag, inputs: tuple[Tag, ...], watch: Watch) -> Outcome:
    recipe, method = plan.recipe, METHODS[plan.recipe.method]

    def problem(rows: Rows, shortcuts: bool) -> NetworkProblem:
        columns = (plan.columns[tag.name][rows] for tag in inputs)
        signal = input_signal([tag.scale for tag in inputs], columns, len(rows))
        scaled = target.scale.apply(plan.columns[target.name][rows])
        return NetworkProblem(plan.network, signal, scaled, shortcuts=shortcuts, checkpoint=watch.checkpoint)

    validation = problem(plan.split.validation, shortcuts=False)

    def validation_rmse(weights: Vector) -> float:
        return math.sqrt(validation.errors(weights[None])[0] / validation.rows)

    # Decay is stated against a target of variance 1, and a logistic output's target has less.
    variance = float(target.scale.apply(plan.columns[target.name][plan.split.train]).var())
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
        unit=target.scale.spread,
    )


def _score(model: Model, plan: Plan, rows: Rows) -> Metrics:
    blocks = np.array_split(rows, 1 + len(rows) // BLOCK_ROWS)
    estimates = [model.estimate(np.array([plan.columns[name][b] for name in plan.inputs])) for b in blocks]
    return score(np.concatenate(estimates), plan.columns[plan.target][rows])

"""SciPy's differential evolution on a network's weights, as the genetic-type rival."""

import math
from functools import cache
from time import thread_time

import numpy as np
from scipy.optimize import OptimizeResult, differential_evolution

from benchmarks.papers.cases import Case
from benchmarks.papers.runs import Run, train
from softsense.core.network_problem import NetworkProblem
from softsense.core.scaling import input_signal

MEMBERS_PER_WEIGHT = 15


@cache
def evolve(case: Case, generations: int, goal: float, reach: float, seed: int) -> Run:
    """Searches within `reach` of the first weights, which are one member of the first population."""
    # Any error meets this target, so the model holds the first weights and the scales that our methods use.
    model = train(case, seed, target_rmse=math.inf)[0].model.estimator
    *inputs, target = case.training.T
    signal = input_signal(model.scales, inputs, len(target))
    scaled = model.target_scale.apply(target)
    [start] = model.regressor.ensembles
    problem, total = NetworkProblem(start.network, signal, scaled), len(scaled) * scaled.var()
    history = [(problem.errors(start.weights[0][None])[0] / total, 0.0)]

    def record(intermediate_result: OptimizeResult) -> bool:
        history.append((intermediate_result.fun / total, thread_time() - began))
        return bool(history[-1][0] <= goal)

    began = thread_time()
    differential_evolution(
        lambda members: problem.errors(members.T),
        [(weight - reach, weight + reach) for weight in start.weights[0]],
        x0=start.weights[0],
        maxiter=generations,
        popsize=MEMBERS_PER_WEIGHT,
        tol=0,
        polish=False,
        vectorized=True,
        updating="deferred",
        callback=record,
        rng=seed,
    )
    return Run(*np.array(history).T)

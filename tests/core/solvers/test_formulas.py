"""Each rule against its textbook form, on a quadratic whose answers are known."""

from itertools import islice, pairwise

import numpy as np
import pytest

from softsense.core.function_problem import FunctionProblem
from softsense.core.problem import Objective
from softsense.core.solvers import METHODS
from softsense.core.solvers.base import Search

ROWS, SIZE = 40, 6
A = np.random.default_rng(0).normal(size=(ROWS, SIZE)) * np.linspace(1, 4, SIZE)
B = A @ np.ones(SIZE) + 3 * np.random.default_rng(1).normal(size=ROWS)


def points(method, count, published=True, **options):
    objective = Objective(FunctionProblem(lambda w: A @ w - B, lambda w: A, ROWS))
    search = Search(objective, objective.at(np.zeros(SIZE)), np.random.default_rng(0), published)
    steps = METHODS[method].solve(search, METHODS[method].options(**options))
    return [search.start, *islice(steps, count)], objective


def moves(path):
    return [after.weights - before.weights for before, after in pairwise(path)]


def unit(vector):
    return vector / np.linalg.norm(vector)


def test_momentum_keeps_its_share_of_the_last_step():
    path, _ = points("momentum", 2, learning_rate=0.01)
    first, second = moves(path)
    np.testing.assert_allclose(second, 0.95 * first - 0.05 * 0.01 * 2 / ROWS * path[1].gradient)


def test_after_a_discarded_step_the_next_has_no_momentum():
    path, _ = points("momentum", 100, learning_rate=0.02)
    steps = moves(path)
    after = next(place for place, step in enumerate(steps) if not step.any()) + 1
    np.testing.assert_allclose(steps[after], -0.02 * 2 / ROWS * path[after].gradient)


def test_the_adaptive_rate_grows_after_a_fall_and_shrinks_after_a_discard():
    path, _ = points("adaptive", 60, learning_rate=1.0)
    rate, discards = 2 / ROWS, 0
    for before, after in pairwise(path):
        if after is before:
            rate, discards = rate * 0.7, discards + 1
        else:
            np.testing.assert_allclose(after.weights, before.weights - rate * before.gradient)
            rate *= 1.05 if after.cost < before.cost else 1
        assert after.cost <= 1.04 * before.cost
    assert discards > 3


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("bfgs", {}),
        ("oss", {}),
        ("conjugate_gradient", {"formula": "polak_ribiere"}),
        ("conjugate_gradient", {"formula": "fletcher_reeves"}),
    ],
)
def test_with_exact_line_searches_a_quadratic_takes_one_step_per_weight(method, options):
    path, _ = points(method, SIZE, flatness=2e-4, **options)
    np.testing.assert_allclose(path[-1].weights, np.linalg.lstsq(A, B)[0], rtol=1e-6)


@pytest.mark.parametrize(("method", "published"), [("oss", True), ("oss", False), ("bfgs", True)])
def test_the_second_direction_is_one_bfgs_update(method, published):
    path, _ = points(method, 2, published)
    s, y = path[1].weights - path[0].weights, path[1].gradient - path[0].gradient
    scale = 1.0 if (method, published) == ("oss", True) else s @ y / (y @ y)
    left = np.eye(SIZE) - np.outer(s, y) / (s @ y)
    inverse = scale * left @ left.T + np.outer(s, s) / (s @ y)
    np.testing.assert_allclose(unit(moves(path)[1]), unit(-inverse @ path[1].gradient))


@pytest.mark.parametrize("published", [False, True])
def test_the_bayesian_decay_maximises_the_evidence(published):
    def evidence(decay):
        # With the noise at its most likely, for a linear model, where the evidence is exact.
        covariance = np.eye(ROWS) + A @ A.T / decay
        return -ROWS * np.log(B @ np.linalg.solve(covariance, B)) - np.linalg.slogdet(covariance)[1]

    decays = np.geomspace(0.1, 1000, 2000)
    assert points("bayesian", 60, published)[1].decay == pytest.approx(max(decays, key=evidence), rel=0.01)

import itertools

import numpy as np
import pytest

from softsense.core import network_problem
from softsense.core.network import Network
from softsense.core.network_problem import NetworkProblem

SHAPES = [
    Network(3, hidden, activation, output)
    for hidden, activation, output in itertools.product(
        [(1,), (4,), (4, 3), (2, 3, 2)], ["tanh", "logistic"], ["linear", "logistic"]
    )
]


def sample(network, rows, seed=0):
    rng = np.random.default_rng(seed)
    signal = np.vstack([rng.normal(size=(network.inputs, rows)), np.ones(rows)])
    return signal, rng.random(rows), rng.normal(size=network.size)


def numerical_jacobian(network, signal, weights):
    def output(w):
        return network.forward(network.layers(w), signal)[0]

    return np.array([(output(weights + h) - output(weights - h)) / 2e-6 for h in 1e-6 * np.eye(network.size)])


def test_forward_pass_is_the_papers_formula():
    network = Network(2, (1,), "logistic", "logistic")
    output, _ = network.forward(
        network.layers(np.array([0.5, -1, 0.2, 2, -0.3])), np.array([[3.0], [1], [1]])
    )
    hidden = 1 / (1 + np.exp(-(0.5 * 3 - 1 + 0.2)))
    assert output[0] == pytest.approx(1 / (1 + np.exp(-(2 * hidden - 0.3))))


@pytest.mark.parametrize("network", SHAPES, ids=str)
def test_jacobian_matches_finite_differences(network):
    signal, _, weights = sample(network, 7)
    layers = network.layers(weights)
    output, signals = network.forward(layers, signal)
    jacobian = network.jacobian(layers, signals, output, np.ones(7), np.empty((network.size, 7)))
    np.testing.assert_allclose(jacobian, numerical_jacobian(network, signal, weights), atol=1e-8)


@pytest.mark.parametrize("network", SHAPES, ids=str)
@pytest.mark.parametrize(("shortcuts", "tolerance"), [(False, 1e-7), (True, 1e-4)])
def test_sums_over_blocks_match_the_whole_jacobian(network, shortcuts, tolerance, monkeypatch):
    for name in ("JACOBIAN_CELLS", "SIGNAL_CELLS", "MIN_BLOCK_ROWS"):
        monkeypatch.setattr(network_problem, name, 16)
    signal, target, weights = sample(network, 50)
    problem = NetworkProblem(network, signal, target, shortcuts=shortcuts)
    jacobian = numerical_jacobian(network, signal, weights)
    residuals = network.forward(network.layers(weights), signal)[0] - target

    error, gradient = problem.error_and_gradient(weights)
    assert error == pytest.approx(residuals @ residuals, rel=tolerance)
    np.testing.assert_allclose(gradient, jacobian @ residuals, atol=tolerance, rtol=tolerance)
    np.testing.assert_allclose(
        np.tril(problem.curvature(weights).matrix),
        np.tril(jacobian @ jacobian.T),
        atol=tolerance,
        rtol=tolerance,
    )


def test_a_batch_of_trials_has_the_errors_of_each_alone():
    network = Network(3, (4, 2))
    signal, target, _ = sample(network, 3000)
    problem = NetworkProblem(network, signal, target)
    trials = np.random.default_rng(1).normal(size=(27, network.size))
    np.testing.assert_allclose(problem.errors(trials), [problem.error_and_gradient(w)[0] for w in trials])


def test_sampled_curvatures_average_to_the_exact_one_even_with_heavy_tails():
    network, rng = Network(3, (2,)), np.random.default_rng(0)
    x = rng.standard_t(2, (3, 20_000))
    signal, weights = (
        np.vstack([x / x.std(axis=1, keepdims=True), np.ones(20_000)]),
        network.first_weights(rng),
    )
    exact, sampled = (NetworkProblem(network, signal, x[0], shortcuts=on) for on in (False, True))
    truth = exact.curvature(weights).matrix
    samples = [sampled.curvature(weights).matrix for _ in range(200)]
    assert np.linalg.norm(samples[0] - truth) > 0.01 * np.linalg.norm(truth)
    assert np.linalg.norm(np.mean(samples, axis=0) - truth) < 0.01 * np.linalg.norm(truth)

    while sampled.refine():
        pass
    np.testing.assert_array_equal(sampled.curvature(weights).matrix, truth)

"""Network candidates: Marquardt down a path of weight decays, each fit starting from the last."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from softsense.core.arrays import Matrix, Vector
from softsense.core.network import Activation, Network
from softsense.core.network_problem import NetworkProblem
from softsense.core.problem import Curvature, Objective, Problem
from softsense.core.regressor import Ensemble, Regressor, with_ones
from softsense.core.search.part import Fit, Part
from softsense.core.solvers import marquardt
from softsense.core.training import Budget, Watch, train

DECAYS = (10.0, 3.0, 1.0, 0.3, 0.1, 0.03, 0.01, 1e-3)
ITERATIONS = 30
ROWS_PER_WEIGHT = 4
# Long files in time order repeat themselves, so their decay grows with their length.
INDEPENDENT_ROWS = 1000
# Each fit starts a little off the last, so that units which the decay has silenced can wake.
JITTER = 0.3


@dataclass(frozen=True)
class NetworkChoices:
    """What the user has fixed."""

    hidden: tuple[int, ...] | None = None
    activation: Activation = "tanh"
    decay: float | None = None
    iterations: int | None = None


class SignedProblem:
    """A network's problem in which some weights keep their sign: each of those is sign * u^2 for a free u."""

    def __init__(self, problem: Problem, signs: Vector) -> None:
        self.rows, self.doubt, self.refine = problem.rows, problem.doubt, problem.refine
        self._problem, self._signs = problem, signs

    def weights(self, free: Matrix) -> Matrix:
        return np.where(self._signs, self._signs * free**2, free)

    def errors(self, trials: Matrix) -> Vector:
        return self._problem.errors(self.weights(trials))

    def error_and_gradient(self, weights: Vector) -> tuple[float, Vector]:
        error, gradient = self._problem.error_and_gradient(self.weights(weights))
        return error, gradient * self._slopes(weights)

    def curvature(self, weights: Vector) -> Curvature:
        matrix, slopes = self._problem.curvature(self.weights(weights)).matrix, self._slopes(weights)
        return Curvature(np.asfortranarray(matrix * slopes * slopes[:, None]))

    def _slopes(self, free: Vector) -> Vector:
        return np.where(self._signs, 2 * self._signs * free, 1.0)


def network_path(
    part: Part, features: list[int], most_units: int, squash: bool, choices: NetworkChoices
) -> Iterator[Fit]:
    z, y = part.data(features)
    units = min(units_for(part, features), most_units)
    network = Network(
        len(features), choices.hidden or ((units, 1) if squash else (units,)), choices.activation
    )
    signs, signal = _weight_signs(network, part.signs[features]), with_ones(z)
    rng = np.random.default_rng(part.seed)
    free, method = np.zeros(network.size), marquardt.METHOD
    for step, decay in enumerate(
        [d * repeats(part) for d in DECAYS] if choices.decay is None else [choices.decay]
    ):
        plain = NetworkProblem(network, signal, y, shortcuts=True, checkpoint=part.checkpoint)
        signed = SignedProblem(plain, signs)
        start = free + (JITTER if step else 1) * network.first_weights(rng)
        objective, budget = (
            Objective(signed if signs.any() else plain, decay),
            Budget(choices.iterations or ITERATIONS),
        )
        free = train(objective, start, method, method.options(), budget, rng=rng, watch=Watch()).weights
        # The loop takes an interruption for the end of its run.
        part.checkpoint()
        regressor = Regressor(np.zeros(len(signal)), (Ensemble(network, signed.weights(free[None])),))
        yield Fit(f"hidden {list(network.hidden)}, decay {decay:.2g}", features, regressor)


def units_for(part: Part, features: list[int]) -> int:
    """As many as the rows can support."""
    return max(2, len(part.rows) // (ROWS_PER_WEIGHT * (len(features) + 2)))


def repeats(part: Part) -> float:
    """What the decay is multiplied by."""
    return max(1.0, len(part.rows) / INDEPENDENT_ROWS) if part.ordered else 1.0


def _weight_signs(network: Network, feature_signs: Vector) -> Vector:
    """Units rise with their sums. So if all later weights are positive, the first layer's signs are the gains'."""
    signs = np.zeros(network.size)
    if feature_signs.any():
        first, *later = network.layers(signs)
        first[:, :-1] = feature_signs
        for layer in later:
            layer[:, :-1] = 1
    return signs

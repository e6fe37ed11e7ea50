"""Other libraries fitting the same network to the same scaled rows."""

import logging
import math
from collections.abc import Callable
from time import perf_counter
from typing import Any

import numpy as np
import torch
from scipy.optimize import least_squares
from sklearn.neural_network import MLPRegressor
from torch_levenberg_marquardt.training import LevenbergMarquardtModule

from softsense.core.arrays import Matrix, Vector
from softsense.core.network import Network

torch.set_num_threads(1)
logging.getLogger("torch_levenberg_marquardt").setLevel(logging.ERROR)

# Building J in slices gives the same whole-batch step, and may suit the cache better, as our blocks do.
TORCH_SETTINGS = [
    {"solve_method": method, "max_batch_size": rows}
    for method in ("cholesky", "solve", "qr")
    for rows in (None, 2048, 8192)
]


def torch_curve(
    rows: Matrix, units: int, seed: int, iterations: int, weights: Vector | None = None, **settings: Any
) -> list[tuple[float, float]]:
    """(seconds, RMSE) after each iteration, in float32 on the whole batch."""
    x, y = (torch.tensor(part, dtype=torch.float32) for part in (rows[:, :-1], rows[:, -1:]))
    torch.manual_seed(seed)
    began = perf_counter()
    model = torch.nn.Sequential(
        torch.nn.Linear(x.shape[1], units), torch.nn.Tanh(), torch.nn.Linear(units, 1)
    )
    if weights is not None:
        for linear, layer in zip(model[::2], Network(x.shape[1], (units,)).layers(weights), strict=True):
            linear.weight.data[:], linear.bias.data[:] = (
                torch.tensor(layer[:, :-1]),
                torch.tensor(layer[:, -1]),
            )
    trainer = LevenbergMarquardtModule(model, **settings)
    curve = []
    for _ in range(iterations):
        loss = trainer.training_step(x, y)[1]
        curve.append((perf_counter() - began, math.sqrt(loss.item())))
    return curve


def fastest_torch_settings(rows: Matrix, units: int) -> dict[str, Any]:
    """Trying them also warms the peer up."""
    return min(TORCH_SETTINGS * 2, key=lambda settings: torch_curve(rows, units, 0, 8, **settings)[-1][0])


class _Over(Exception):
    pass


def _seconds_to(line: float, limit: float, run: Callable[[Callable[[float], None]], object]) -> float:
    """Time a run that reports each RMSE it computes. Infinite unless it reaches the line in time."""
    began = perf_counter()

    def report(rmse: float) -> None:
        seconds = perf_counter() - began
        if rmse <= line or seconds > limit:
            raise _Over(seconds if seconds <= limit else math.inf)

    try:
        run(report)
    except _Over as over:
        return over.args[0]
    return math.inf


def scipy_seconds(rows: Matrix, units: int, seed: int, line: float, limit: float) -> float:
    network = Network(rows.shape[1] - 1, (units,))
    signal, target = np.vstack([rows[:, :-1].T, np.ones(len(rows))]), rows[:, -1]

    def jacobian(weights: Vector) -> Matrix:
        output, signals = network.forward(layers := network.layers(weights), signal)
        return network.jacobian(
            layers, signals, output, np.ones(len(rows)), np.empty((len(weights), len(rows)))
        ).T

    def run(report: Callable[[float], None]) -> None:
        def residuals(weights: Vector) -> Vector:
            errors = network.forward(network.layers(weights), signal)[0] - target
            report(math.sqrt(errors @ errors / len(errors)))
            return errors

        # Scaling by the Jacobian, its default, is far slower on networks.
        first = network.first_weights(np.random.default_rng(seed))
        least_squares(residuals, first, jacobian, method="lm", x_scale=1.0)

    return _seconds_to(line, limit, run)


def sklearn_seconds(rows: Matrix, units: int, seed: int, line: float, limit: float) -> float:
    def run(report: Callable[[float], None]) -> None:
        class Reporting(MLPRegressor):
            # Its L-BFGS, which suits small networks best, offers no callback.
            def _loss_grad_lbfgs(self, *arguments: Any) -> Any:
                loss, gradient = super()._loss_grad_lbfgs(*arguments)
                report(math.sqrt(2 * loss))
                return loss, gradient

        budget = {"max_iter": 10**6, "max_fun": 10**6, "tol": 0}
        model = Reporting(
            hidden_layer_sizes=(units,),
            activation="tanh",
            solver="lbfgs",
            alpha=0,
            random_state=seed,
            **budget,
        )
        model.fit(rows[:, :-1], rows[:, -1])

    return _seconds_to(line, limit, run)

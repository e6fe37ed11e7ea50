"""Fitting a network to rows, as a least-squares problem that is worked through in cache-sized blocks."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.linalg import blas

from softsense.core.arrays import Floats, Matrix, Vector
from softsense.core.network import Network

# Numbers held at once: a block of J, and the activations of a block of rows or of trials.
JACOBIAN_CELLS = 1 << 18
SIGNAL_CELLS = 1 << 16
MIN_BLOCK_ROWS = 256
# float32 rounds a scaled residual by about 1e-7, which starts to show in E below this RMSE.
SINGLE_PRECISION_RMSE = 2e-3


class NetworkProblem:
    """Residuals network(signal) - target, for a signal (inputs + 1, rows) and target (rows,), both scaled.

    With shortcuts, blocks are computed in float32 and summed in float64, until that limits the fit.
    `checkpoint` is called before each block, so that it can interrupt a long pass by raising.
    """

    def __init__(
        self,
        network: Network,
        signal: Matrix,
        target: Vector,
        *,
        shortcuts: bool = False,
        checkpoint: Callable[[], None] = lambda: None,
    ) -> None:
        self.network = network
        self.rows = len(target)
        self._exact = signal, target
        self._checkpoint = checkpoint
        self._width = sum(network.hidden)
        self._block_rows = max(MIN_BLOCK_ROWS, SIGNAL_CELLS // self._width)
        self._use(np.float32 if shortcuts else np.float64)

    def errors(self, trials: Matrix) -> Vector:
        errors = np.zeros(len(trials))
        batch = max(1, SIGNAL_CELLS // (self._width * min(self.rows, self._block_rows)))
        for start in range(0, len(trials), batch):
            layers = self._layers(trials[start : start + batch])
            for signal, target in self._blocks(self._block_rows):
                residuals = self.network.forward(layers, signal)[0] - target
                errors[start : start + batch] += np.vecdot(residuals, residuals)
        return errors

    def error_and_gradient(self, weights: Vector) -> tuple[float, Vector]:
        layers = self._layers(weights)
        error, gradient = 0.0, np.zeros(len(weights))
        for signal, target in self._blocks(self._block_rows):
            output, signals = self.network.forward(layers, signal)
            residuals = output - target
            error += float(residuals @ residuals)
            gradient += self.network.gradient(layers, signals, output, residuals)
        if error < self.rows * SINGLE_PRECISION_RMSE**2 and self.refine():
            return self.error_and_gradient(weights)
        return error, gradient

    def curvature(self, weights: Vector) -> Matrix:
        layers, size = self._layers(weights), len(weights)
        block_rows = min(self.rows, max(MIN_BLOCK_ROWS, JACOBIAN_CELLS // size))
        space = np.empty(size * block_rows, self._dtype)
        syrk = blas.ssyrk if self._dtype is np.float32 else blas.dsyrk
        total = np.zeros((size, size), order="F")
        for signal, target in self._blocks(block_rows):
            output, signals = self.network.forward(layers, signal)
            block = space[: size * len(target)].reshape(size, -1)
            total += syrk(1.0, self.network.jacobian(layers, signals, output, block).T, trans=1, lower=1)
        return total

    def refine(self) -> bool:
        if self._dtype is np.float64:
            return False
        self._use(np.float64)
        return True

    def _use(self, dtype: type[np.float32] | type[np.float64]) -> None:
        self._dtype = dtype
        self._signal: Floats = self._exact[0].astype(dtype, copy=False)
        self._target: Floats = self._exact[1].astype(dtype, copy=False)

    def _layers(self, weights: Floats) -> list[Floats]:
        return self.network.layers(weights.astype(self._dtype, copy=False))

    def _blocks(self, rows: int) -> Iterator[tuple[Floats, Floats]]:
        for start in range(0, self.rows, rows):
            self._checkpoint()
            yield self._signal[:, start : start + rows], self._target[start : start + rows]

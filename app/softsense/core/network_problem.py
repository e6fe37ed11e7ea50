"""Fitting a network to rows, as a least-squares problem that is worked through in cache-sized blocks."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np
from scipy.linalg import blas

from softsense.core.arrays import Floats, Matrix, Vector
from softsense.core.geometry import InputGeometry, worth_knowing
from softsense.core.network import Network
from softsense.core.problem import Curvature

# Numbers held at once: a block of J, and the activations of a block of rows or of trials.
JACOBIAN_CELLS = 1 << 18
SIGNAL_CELLS = 1 << 16
MIN_BLOCK_ROWS = 256
# float32 rounds a residual by about 1e-7 times the largest weight. That starts to show in E once the RMSE
# is below this many times that weight.
SINGLE_PRECISION_RMSE = 2e-3
# J'J starts from this many rows, and takes more after each failed step, until all of them cost little more.
SAMPLE_PER_WEIGHT = 3
MIN_SAMPLE = 300
SAMPLE_GROWTH = 1.2
MAX_SAMPLE_SHARE = 0.8


class NetworkProblem:
    """Residuals network(signal) - target, for a signal (inputs + 1, rows) and target (rows,), both scaled.

    With shortcuts, blocks are computed in float32 and summed in float64, and J'J is estimated from a fresh
    sample of rows, each until it limits the fit. The error and the gradient always cover every row.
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
        self._shaped = shortcuts and worth_knowing(network.inputs, self.rows)
        self._sample = max(MIN_SAMPLE, SAMPLE_PER_WEIGHT * network.size) if self._shaped else np.inf

    def errors(self, trials: Matrix) -> Vector:
        errors = np.zeros(len(trials))
        batch = max(1, SIGNAL_CELLS // (self._width * min(self.rows, self._block_rows)))
        for start in range(0, len(trials), batch):
            layers = self._layers(trials[start : start + batch])
            for block in self._blocks(self.rows, self._block_rows):
                residuals = self.network.forward(layers, self._signal[:, block])[0] - self._target[block]
                errors[start : start + batch] += np.vecdot(residuals, residuals)
        return errors

    def error_and_gradient(self, weights: Vector) -> tuple[float, Vector]:
        layers = self._layers(weights)
        error, gradient = 0.0, np.zeros(len(weights))
        for block in self._blocks(self.rows, self._block_rows):
            output, signals = self.network.forward(layers, self._signal[:, block])
            residuals = output - self._target[block]
            error += float(residuals @ residuals)
            gradient += self.network.gradient(layers, signals, output, residuals)
        if (
            self._dtype is np.float32
            and error < self.rows * (SINGLE_PRECISION_RMSE * abs(weights).max()) ** 2
        ):
            self._use(np.float64)
            return self.error_and_gradient(weights)
        return error, gradient

    def curvature(self, weights: Vector) -> Curvature:
        layers, size = self._layers(weights), len(weights)
        signal, emphasis = self._signal, None
        if self._sample < MAX_SAMPLE_SHARE * self.rows:
            rows, emphasis = self._geometry.sample(int(self._sample))
            signal = signal.take(rows, axis=1)
        block_rows = min(signal.shape[1], max(MIN_BLOCK_ROWS, JACOBIAN_CELLS // size))
        space = np.empty(size * block_rows, self._dtype)
        syrk = blas.ssyrk if self._dtype is np.float32 else blas.dsyrk
        total: Matrix | None = None
        for block in self._blocks(signal.shape[1], block_rows):
            output, signals = self.network.forward(layers, signal[:, block])
            seed = np.ones_like(output) if emphasis is None else emphasis[block]
            jacobian = space[: size * len(output)].reshape(size, -1)
            self.network.jacobian(layers, signals, output, seed, jacobian)
            product = syrk(1.0, jacobian.T, trans=1, lower=1)
            total = product.astype(float, copy=False) if total is None else np.add(total, product, out=total)
        assert total is not None
        return Curvature(total, self._metric)

    def doubt(self) -> None:
        self._sample *= SAMPLE_GROWTH

    def refine(self) -> bool:
        if self._dtype is np.float32:
            self._use(np.float64)
        elif self._sample < MAX_SAMPLE_SHARE * self.rows:
            self._sample = np.inf
        else:
            return False
        return True

    @cached_property
    def _geometry(self) -> InputGeometry:
        return InputGeometry(self._signal)

    @cached_property
    def _metric(self) -> Matrix | None:
        if not self._shaped:
            return None
        metric = np.eye(self.network.size, order="F")
        unit = self._geometry.unit_metric()
        for start in range(0, self.network.hidden[0] * len(unit), len(unit)):
            metric[start : start + len(unit), start : start + len(unit)] = unit
        return metric

    def _use(self, dtype: type[np.float32] | type[np.float64]) -> None:
        self._dtype = dtype
        self._signal: Floats = self._exact[0].astype(dtype, copy=False)
        self._target: Floats = self._exact[1].astype(dtype, copy=False)

    def _layers(self, weights: Floats) -> list[Floats]:
        return self.network.layers(weights.astype(self._dtype, copy=False))

    def _blocks(self, rows: int, length: int) -> Iterator[slice]:
        for start in range(0, rows, length):
            self._checkpoint()
            yield slice(start, start + length)

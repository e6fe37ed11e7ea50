"""A function of standardised features: a plane, plus perhaps some networks, plus perhaps a kernel."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from softsense.core.arrays import Floats, Matrix, Vector
from softsense.core.kernel import Kernel
from softsense.core.network import Network


@dataclass(frozen=True)
class Ensemble:
    """The sum of several networks of one shape."""

    network: Network
    weights: Matrix
    """One row for each member."""

    def __call__(self, signal: Matrix) -> Floats:
        return self._ones @ self.network.forward(self._layers, signal)[0]

    @cached_property
    def _layers(self) -> list[Floats]:
        return self.network.layers(self.weights)

    @cached_property
    def _ones(self) -> Vector:
        return np.ones(len(self.weights))


@dataclass(frozen=True)
class Regressor:
    plane: Vector
    """A slope for each feature, then the intercept."""
    ensembles: tuple[Ensemble, ...] = ()
    kernel: Kernel | None = None

    def __call__(self, signal: Matrix) -> Vector:
        """From a signal (features + 1, rows) whose last row is ones."""
        values = self.plane @ signal
        for ensemble in self.ensembles:
            values += ensemble(signal)
        if self.kernel:
            values += self.kernel(signal[:-1])
        return values

    @property
    def is_linear(self) -> bool:
        return not (self.ensembles or self.kernel)


def with_ones(z: Floats) -> Matrix:
    signal = np.ones((len(z) + 1, z.shape[1]))
    signal[:-1] = z
    return signal

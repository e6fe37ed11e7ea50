"""A function of standardised features: a plane, plus perhaps some networks, plus perhaps a kernel."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from softsense.core.arrays import Floats, Matrix, Vector, product
from softsense.core.kernel import Kernel
from softsense.core.network import Network


@dataclass(frozen=True)
class Ensemble:
    """The sum of several networks of one shape."""

    network: Network
    weights: Matrix
    """One row for each member."""

    @np.errstate(over="ignore", under="ignore")
    def __call__(self, signal: Floats) -> Floats:
        if self.side_by_side:
            hidden, output, level = self.side_by_side
            units = np.exp(product(hidden, signal))
            units += 1
            return product(output, np.reciprocal(units, out=units)) + level  # type: ignore[no-any-return]
        outputs, _ = self.network.forward(self._layers, signal.reshape(len(signal), -1))
        return outputs.sum(axis=0).reshape(signal.shape[1:])  # type: ignore[no-any-return]

    @cached_property
    def _layers(self) -> list[Floats]:
        return self.network.layers(self.weights)

    @cached_property
    def side_by_side(self) -> tuple[Floats, Floats, float] | None:
        """The usual members, with one layer of tanh units, add up to one wider network.

        Its weights are for tanh(s) = 1 - 2 / (exp(2 s) + 1), which takes half the time.
        """
        network = self.network
        if (len(network.hidden), network.activation, network.output) != (1, "tanh", "linear"):
            return None
        hidden, output = self._layers
        return 2 * np.concatenate(hidden), -2 * output[..., :-1].flatten(), float(output.sum())


@dataclass(frozen=True)
class Regressor:
    plane: Vector
    """A slope for each feature, then the intercept."""
    ensembles: tuple[Ensemble, ...] = ()
    kernel: Kernel | None = None

    def __call__(self, signal: Matrix) -> Vector:
        """From a signal (features + 1, rows) whose last row is ones; or a number, from one of its columns."""
        values: Vector = product(self.plane, signal)
        for ensemble in self.ensembles:
            values += ensemble(signal)
        if self.kernel:
            values += self.kernel(signal[:-1].reshape(len(signal) - 1, -1)).reshape(signal.shape[1:])
        return values

    @property
    def is_shallow(self) -> bool:
        """A plane and the usual networks, which work through `product` alone."""
        return not self.kernel and all(ensemble.side_by_side for ensemble in self.ensembles)

    @property
    def is_linear(self) -> bool:
        return not (self.ensembles or self.kernel)


def with_ones(z: Floats) -> Matrix:
    signal = np.empty((len(z) + 1, *z.shape[1:]))
    signal[:-1], signal[-1] = z, 1.0
    return signal

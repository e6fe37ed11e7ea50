"""A feed-forward network with one output, and its derivatives.

A *signal* is what a layer receives: shape (units + 1, rows), with a last row of ones for the bias.
A layer is a matrix W of shape (units out, units in + 1), and sends f(W @ signal) onward.
With d the derivative of the output by a layer's sums, the derivative by W[i, j] is d[i] * signal[j];
d passes backward as (W' @ d) * f'.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from softsense.core.arrays import Floats, Vector

Activation = Literal["tanh", "logistic"]
Output = Literal["linear", "logistic"]


@dataclass(frozen=True)
class Network:
    """A network's shape. Its weights are kept apart, in one flat vector, layer after layer."""

    inputs: int
    hidden: tuple[int, ...]
    activation: Activation = "tanh"
    output: Output = "linear"

    @cached_property
    def _layout(self) -> list[tuple[slice, tuple[int, int]]]:
        layout, start = [], 0
        for before, after in zip((self.inputs, *self.hidden), (*self.hidden, 1), strict=True):
            end = start + after * (before + 1)
            layout.append((slice(start, end), (after, before + 1)))
            start = end
        return layout

    @property
    def size(self) -> int:
        """The number of weights, biases included."""
        return int(self._layout[-1][0].stop)

    def layers(self, weights: Floats) -> list[Floats]:
        """Views of weights (..., size) as one matrix per layer. Leading axes hold several networks."""
        stack = weights.shape[:-1]
        return [weights[..., span].reshape(stack + shape) for span, shape in self._layout]

    def first_weights(self, rng: np.random.Generator) -> Vector:
        """Small enough that no unit starts saturated on standardised inputs."""
        weights = rng.uniform(-1, 1, self.size)
        for layer in self.layers(weights):
            layer *= layer.shape[1] ** -0.5
        return weights

    def forward(self, layers: list[Floats], signal: Floats) -> tuple[Floats, list[Floats]]:
        """The output (..., rows), and the signal that each layer received."""
        signals = [signal]
        for layer in layers[:-1]:
            signal = np.empty((*layer.shape[:-2], layer.shape[-2] + 1, signal.shape[-1]), signal.dtype)
            signal[..., -1, :] = 1
            _activate(self.activation, np.matmul(layer, signals[-1], out=signal[..., :-1, :]))
            signals.append(signal)
        output = (layers[-1] @ signal)[..., 0, :]
        _activate(self.output, output)
        return output, signals

    def gradient(
        self, layers: list[Floats], signals: list[Floats], output: Floats, residuals: Floats
    ) -> Floats:
        """J'e, of shape (size,), by back-propagation."""
        deltas = self._backward(layers, signals, output, residuals)
        return np.concatenate([(d @ signal.T).ravel() for d, signal in zip(deltas, signals, strict=True)])

    def jacobian(
        self, layers: list[Floats], signals: list[Floats], output: Floats, seed: Floats, out: Floats
    ) -> Floats:
        """Fill the contiguous out (size, rows) with each row's seed times its derivative by each weight."""
        deltas = self._backward(layers, signals, output, seed)
        for d, signal, (span, shape) in zip(deltas, signals, self._layout, strict=True):
            np.multiply(d[:, None], signal, out=out[span].reshape(*shape, -1))
        return out

    def _backward(
        self, layers: list[Floats], signals: list[Floats], output: Floats, seed: Floats
    ) -> list[Floats]:
        deltas = [(seed if self.output == "linear" else seed * _slope(self.output, output))[None]]
        for layer, signal in zip(layers[:0:-1], signals[:0:-1], strict=True):
            delta = _slope(self.activation, signal[:-1])
            delta *= np.dot(layer[:, :-1].T, deltas[0])
            deltas.insert(0, delta)
        return deltas


def _activate(kind: Activation | Output, sums: Floats) -> None:
    if kind == "tanh":
        np.tanh(sums, out=sums)
    elif kind == "logistic":
        # Through tanh, which is vectorised and cannot overflow.
        sums *= 0.5
        np.tanh(sums, out=sums)
        sums += 1
        sums *= 0.5


def _slope(kind: Activation, values: Floats) -> Floats:
    """f', from the values of f."""
    slope = np.square(values)
    np.subtract(1 if kind == "tanh" else values, slope, out=slope)
    return slope

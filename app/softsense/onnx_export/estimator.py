"""core.estimator and its parts as ONNX nodes. Every value has the shape (batch, columns)."""

import numpy as np

from softsense.core.arrays import Floats
from softsense.core.estimator import WIDENING, Estimator
from softsense.core.kernel import Kernel
from softsense.core.network import Activation, Network, Output
from softsense.onnx_export.graph import Value

SIDES = np.array([[0.0, -1.0, 1.0]])


def estimate(estimator: Estimator, features: Value) -> tuple[Value, Value]:
    """The value, lower and upper end as three columns; and the novelty."""
    offsets, spreads = np.array([(scale.offset, scale.spread or np.inf) for scale in estimator.scales]).T
    # Sum, since onnxruntime drops an Add or Sub of a constant that is 0 in single precision.
    z = features.op("Sum", -offsets) / spreads
    novelty = _squares(z) * estimator.novelty.rest - _squares(z @ estimator.novelty.axes.T)

    regressor = estimator.regressor
    scaled = _affine(z, regressor.plane[None])
    for ensemble in regressor.ensembles:
        scaled += _networks(ensemble.network, ensemble.weights, z)
    if regressor.kernel:
        scaled += _kernel(regressor.kernel, z)
    if estimator.hedge is not None:
        plane, start = _affine(z, estimator.hedge[None]), float(estimator.hedge_from)
        scaled = plane + (scaled - plane) * z.graph.op("Div", start, novelty.op("Max", start))

    reach = (novelty * WIDENING + 1.0).op("Sqrt") * float(estimator.half_width)
    values = (scaled * estimator.target_scale.spread).op("Sum", estimator.target_scale.offset, reach * SIDES)
    if (top := estimator.log_top) is not None:
        values = (values <= top).where(values.op("Exp"), (values - top + 1.0) * z.graph.op("Exp", top))
    return values, novelty


def _networks(network: Network, weights: Floats, z: Value) -> Value:
    """The sum of the members, which run side by side along a first axis."""
    *hidden, last = network.layers(weights)
    for layer in hidden:
        z = _activate(network.activation, _affine(z, layer))
    return _activate(network.output, _affine(z, last)).sum(0, keep=False)


def _activate(kind: Activation | Output, sums: Value) -> Value:
    if kind == "logistic":
        return ((sums * 0.5).op("Tanh") + 1.0) * 0.5
    return sums.op("Tanh") if kind == "tanh" else sums


def _kernel(kernel: Kernel, z: Value) -> Value:
    stretch = kernel.factors / kernel.shape**0.5
    points, centres = z * stretch, kernel.centres * stretch[:, None]
    base: Value = points @ (-2 * centres) + np.square(centres).sum(axis=0) + (_squares(points) + 1.0)
    return (base.op("Log") * -kernel.shape).op("Exp") @ kernel.weights[:, None]


def _affine(signal: Value, layer: Floats) -> Value:
    """A layer (..., units out, units in + 1) has its biases last."""
    return signal @ layer[..., :-1].mT + layer[..., -1:].mT


def _squares(values: Value) -> Value:
    return (values * values).sum()

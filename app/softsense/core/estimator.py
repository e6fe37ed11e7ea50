"""From features in engineering units to the target's."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from softsense.core.arrays import Floats, Matrix, Vector
from softsense.core.network import Network
from softsense.core.scaling import Scale

BLOCK_ROWS = 4096


@dataclass(frozen=True)
class Estimator:
    scales: tuple[Scale, ...]
    target_scale: Scale
    network: Network
    weights: Vector

    def estimate(self, features: Matrix) -> Vector:
        """Estimates (rows,) from features (features, rows), whatever their status."""
        offsets, divisors, layers = self._prepared
        estimates = np.empty(features.shape[1])
        with np.errstate(all="ignore"):
            for block in (slice(start, start + BLOCK_ROWS) for start in range(0, len(estimates), BLOCK_ROWS)):
                signal = np.ones((len(offsets) + 1, len(estimates[block])))
                signal[:-1] = (features[:, block] - offsets) / divisors
                estimates[block] = self.target_scale.restore(self.network.forward(layers, signal)[0])
        return estimates

    @cached_property
    def _prepared(self) -> tuple[Matrix, Matrix, list[Floats]]:
        offsets, divisors = np.array([(scale.offset, scale.spread or np.inf) for scale in self.scales]).T[
            ..., None
        ]
        return offsets, divisors, self.network.layers(self.weights)

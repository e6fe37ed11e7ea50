"""How much each value in a series repeats the one before."""

import numpy as np

from softsense.core.arrays import Floats, Vector

MAX_MEMORY = 0.95


def autocorrelation(values: Floats) -> Floats:
    """Of each row of values with itself one place later."""
    centred = values - values.mean(axis=-1, keepdims=True)
    return np.asarray(np.vecdot(centred[..., 1:], centred[..., :-1]) / (np.vecdot(centred, centred) + 1e-30))


def independent_count(values: Vector) -> float:
    """Values that follow each other count as fewer."""
    memory = float(np.clip(autocorrelation(values), 0, MAX_MEMORY))
    return len(values) * (1 - memory) / (1 + memory)

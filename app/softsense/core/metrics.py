"""How far estimates are from the measured values, in the target's unit."""

from dataclasses import dataclass

import numpy as np

from softsense.core.arrays import Vector


@dataclass(frozen=True)
class Metrics:
    """Without rows there are no errors, and without variation in the target no r2."""

    rows: int
    rmse: float | None = None
    mae: float | None = None
    r2: float | None = None


def score(estimates: Vector, actual: Vector) -> Metrics:
    if not len(actual):
        return Metrics(0)
    errors = estimates - actual
    square, variance = float(np.mean(errors**2)), float(actual.var()) if np.ptp(actual) else 0.0
    r2 = 1 - square / variance if variance else None
    return Metrics(len(actual), square**0.5, float(np.abs(errors).mean()), r2)

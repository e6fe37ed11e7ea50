"""What an engineer could do without a model, for a model to be judged against."""

import numpy as np

from softsense.core.arrays import Matrix, Rows, Vector
from softsense.core.series import Ticks

RIDGES = np.geomspace(1e-6, 10, 15)


class Ridge:
    """Ridge regression on all features, with the strength that has the least leave-one-out error."""

    def __init__(self, features: Matrix, actual: Vector) -> None:
        self._means, self._level = features.mean(axis=1, keepdims=True), actual.mean()
        spreads = features.std(axis=1, keepdims=True)
        spreads[spreads == 0] = np.inf
        axes, lengths, scores = np.linalg.svd((features - self._means) / spreads, full_matrices=False)
        along = scores @ (actual - self._level)
        gains = lengths / (lengths**2 + len(actual) * RIDGES[:, None])
        leverages = (gains * lengths) @ scores**2 + 1 / len(actual)
        errors = (actual - self._level - (gains * lengths * along) @ scores) / np.maximum(1 - leverages, 1e-9)
        best = np.square(errors).sum(axis=1).argmin()
        self._slopes = axes @ (gains[best] * along) / spreads[:, 0]
        self.held_out: Vector = actual - errors[best]

    def __call__(self, features: Matrix) -> Vector:
        estimates: Vector = self._level + self._slopes @ (features - self._means)
        return estimates


def linear_held_out(features: Matrix, actual: Vector) -> Vector:
    return Ridge(features, actual).held_out


def last_result(moments: Ticks, actual: Vector, known: Rows, rows: Rows, delay: int) -> Vector:
    """For each of the rows, the newest earlier result among the known rows that had been reported by then."""
    reported = np.searchsorted(moments[known], moments[rows] - delay, side="right")
    newest: Rows = np.maximum(np.minimum(reported, np.searchsorted(known, rows)) - 1, 0)
    return actual[known[newest]]

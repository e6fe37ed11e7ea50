"""How unlike the training rows a row is: its Mahalanobis distance, squared, over that of their 95th percentile.

The covariance keeps its largest axes, and one variance for all the rest, so that it suits more tags than rows.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri

from softsense.core.arrays import Matrix, Vector, product

MAX_AXES = 50
BLOCKS = 5
# Tags that moved exactly together may differ by a few hundredths of their deviation without remark.
VARIANCE_FLOOR = 1e-3
# A row is unusual at this many times the squared distance that all but 1% of held-out rows stayed within.
UNUSUAL = 2.0


@dataclass(frozen=True)
class Novelty:
    """The inverse covariance is `rest` I - axes' axes."""

    rest: float
    axes: Matrix
    limit: float

    @classmethod
    def learn(cls, z: Matrix) -> "Novelty":
        """From standardised rows (features, rows), each block of which is measured by the others."""
        blocks = np.array_split(np.arange(z.shape[1]), BLOCKS)
        held_out = np.concatenate([_unscaled(np.delete(z, block, axis=1))(z[:, block]) for block in blocks])
        whole = _unscaled(z)
        own = whole(z)
        usual = max(float(np.percentile(own, 95)), 1.0)
        # One block in a regime of its own must not blind the check, so held-out rows count only so far.
        rare = min(float(np.percentile(held_out, 99)), 2 * max(np.percentile(own, 99), np.median(held_out)))
        limit = max(UNUSUAL * rare, float(chdtri(len(z), 1e-4)))
        return cls(whole.rest / usual, whole.axes / usual**0.5, limit / usual)

    def __call__(self, z: Matrix) -> Vector:
        along = product(self.axes, z)
        distances: Vector = self.rest * np.vecdot(z.T, z.T) - np.vecdot(along.T, along.T)
        return distances

    def blame(self, z: Vector) -> Vector:
        """For one row: by how much each feature, set to what the others suggest, would lower its novelty."""
        pull = self.rest * z - self.axes.T @ (self.axes @ z)
        blame: Vector = pull**2 / (self.rest - np.square(self.axes).sum(axis=0))
        return blame


def _unscaled(z: Matrix) -> Novelty:
    features, rows = z.shape
    if features <= rows:
        variances, axes = np.linalg.eigh(z @ z.T / rows)
    else:
        variances, weights = np.linalg.eigh(z.T @ z / rows)
        axes = z @ weights / np.sqrt(rows * np.maximum(variances, 1e-12))
    kept = min(MAX_AXES, features - 1, rows // 3)
    rest = float(variances[: len(variances) - kept].sum()) / (features - kept) + VARIANCE_FLOOR
    variances, axes = variances[::-1][:kept] + VARIANCE_FLOOR, axes[:, ::-1][:, :kept]
    axes = (axes * np.sqrt(np.maximum(1 / rest - 1 / variances, 0))).T
    # An empty matrix would lose its shape in JSON.
    return Novelty(1 / rest, axes if kept else np.zeros((1, features)), np.inf)

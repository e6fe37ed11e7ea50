"""What the spread of the inputs says about J'J, found once and used at every iteration.

A first-layer unit's block of J'J is roughly the inputs' covariance. So rows that are unusual under that
covariance weigh most in J'J, and directions in which collinear inputs hardly vary need the longest steps.
"""

from functools import cached_property

import numpy as np

from softsense.core.arrays import Floats, Matrix, Rows, Vector

# Past this, the covariance costs more than it saves.
MAX_INPUTS = 300
# With fewer rows, the directions of least variance are mostly noise, and long steps along them overfit.
MIN_ROWS_PER_INPUT = 10
BLOCK_ROWS = 4096
# Added to each variance, so that exactly collinear inputs leave no direction free.
VARIANCE_FLOOR = 1e-2


def worth_knowing(inputs: int, rows: int) -> bool:
    return inputs <= MAX_INPUTS and rows >= MIN_ROWS_PER_INPUT * inputs


class InputGeometry:
    def __init__(self, signal: Floats) -> None:
        """From a standardised signal (inputs + 1, rows)."""
        self._blocks = [
            signal[:-1, start : start + BLOCK_ROWS] for start in range(0, signal.shape[1], BLOCK_ROWS)
        ]
        covariance = (
            np.sum([block @ block.T for block in self._blocks], axis=0, dtype=float) / signal.shape[1]
        )
        variances, self._axes = np.linalg.eigh(covariance)
        self._deviations = np.sqrt(variances + VARIANCE_FLOOR)
        self._rng = np.random.default_rng(0)

    def unit_metric(self) -> Matrix:
        """The length of a step in one unit's weights and bias: the covariance's square root.

        The covariance itself would treat all directions alike, and loses to its root on heavy-tailed data.
        """
        metric = np.eye(len(self._axes) + 1)
        metric[:-1, :-1] = (self._axes * (self._deviations * self._deviations.mean())) @ self._axes.T
        return metric

    def sample(self, count: int) -> tuple[Rows, Floats]:
        """Rows drawn in proportion to their leverage, and what to multiply each one's J by to undo that."""
        leverage, cumulative = self._leverage
        stride = cumulative[-1] / count
        rows = np.searchsorted(cumulative[:-1], (np.arange(count) + self._rng.random(count)) * stride)
        return rows, np.sqrt(np.float32(stride) / leverage[rows])

    @cached_property
    def _leverage(self) -> tuple[Floats, Vector]:
        whiten = (self._axes / self._deviations).T.astype(self._blocks[0].dtype)
        leverage = 1 + np.concatenate([np.square(whiten @ block).sum(axis=0) for block in self._blocks])
        return leverage, np.cumsum(leverage, dtype=float)

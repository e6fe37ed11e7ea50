"""From features in engineering units to an estimate of the target, with its 95% interval."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from softsense.core.arrays import Matrix, Vector, product
from softsense.core.autocorrelation import independent_count
from softsense.core.novelty import Novelty
from softsense.core.regressor import Regressor, with_ones
from softsense.core.scaling import Scale, bounded_exp

BLOCK_ROWS = 4096
COVERAGE = 0.95
# With fewer errors than this, their own 95th percentile is too rough, and they are taken to be normal.
MIN_ERRORS_TO_COUNT = 200
# An interval that is too narrow does more harm than one too wide, so the percentile is raised by this many
# of its standard errors.
CAUTION = 0.6
MIN_INDEPENDENT = 10
# The interval's variance grows by this share for each unit of novelty.
WIDENING = 1.0


class Estimates(NamedTuple):
    values: Vector
    lower: Vector
    upper: Vector
    novelty: Vector


@dataclass(frozen=True)
class Estimator:
    scales: tuple[Scale, ...]
    target_scale: Scale
    regressor: Regressor
    novelty: Novelty
    log_top: float | None = None
    """If the regressor gives the target's logarithm, the highest in training."""
    hedge: Vector | None = None
    """A plane that takes over from the regressor as novelty grows past `hedge_from`."""
    hedge_from: float = 1.0
    half_width: float = 0.0
    """Of the interval at no novelty, in the target's unit or that of its logarithm."""

    def estimate(self, features: Matrix) -> Estimates:
        """From features (features, rows), whatever their status."""
        starts = range(0, max(1, features.shape[1]), BLOCK_ROWS)
        blocks = [self._estimate(features[:, start : start + BLOCK_ROWS]) for start in starts]
        return Estimates(*map(np.concatenate, zip(*blocks, strict=True)))

    def by_row(self, features: Matrix) -> Iterable[Iterable[float]]:
        """The same as plain numbers. A single row goes through as a vector, which is several times quicker."""
        if features.shape[1] == 1:
            return [map(float, self._estimate(features[:, 0]))]
        return zip(*(column.tolist() for column in self.estimate(features)), strict=True)

    def standardise(self, features: Matrix) -> Matrix:
        offsets, divisors = self._standard
        return ((features.T - offsets) / divisors).T

    def misses(self, features: Matrix, estimates: Vector, actual: Vector) -> Vector:
        """For each row, the half width that would just have covered it."""
        with np.errstate(all="ignore"):
            errors = estimates - actual if self.log_top is None else np.log(estimates / actual)
        misses = np.abs(errors) / _widening(self.novelty(self.standardise(features)))
        return np.asarray(misses[np.isfinite(misses)])

    def calibrated(self, misses: Vector) -> "Estimator":
        """With the interval that covers 95% of these misses, which must be from rows that it did not see."""
        count = max(independent_count(misses), min(len(misses), MIN_INDEPENDENT))
        if len(misses) < MIN_ERRORS_TO_COUNT:
            half_width = stdtrit(count, (1 + COVERAGE) / 2) * np.mean(misses**2) ** 0.5
        else:
            half_width = np.quantile(misses, COVERAGE + CAUTION * (COVERAGE * (1 - COVERAGE) / count) ** 0.5)
        return replace(self, half_width=float(half_width))

    @np.errstate(all="ignore")
    def _estimate(self, features: Matrix) -> tuple[Vector, Vector, Vector, Vector]:
        signal = with_ones(z := self.standardise(features))
        scaled, novelty = self.regressor(signal), self.novelty(z)
        if self.hedge is not None:
            scaled = hedged(scaled, product(self.hedge, signal), novelty, self.hedge_from)
        value, reach = self.target_scale.restore(scaled), self.half_width * _widening(novelty)
        if self.log_top is None:
            return value, value - reach, value + reach, novelty
        value, lower, upper = bounded_exp(np.array([value, value - reach, value + reach]), self.log_top)
        return value, lower, upper, novelty

    @cached_property
    def _standard(self) -> tuple[Vector, Vector]:
        return np.array([s.offset for s in self.scales]), np.array([s.spread or np.inf for s in self.scales])


def hedged(curved: Vector, plane: Vector, novelty: Vector, start: float) -> Vector:
    return plane + (curved - plane) * (start / np.maximum(novelty, start))


def _widening(novelty: Vector) -> Vector:
    return np.sqrt(1 + WIDENING * novelty)

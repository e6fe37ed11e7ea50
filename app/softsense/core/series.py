"""A tag's values in time, and reading them at other moments without looking ahead."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from softsense.core.arrays import Rows, Vector

Ticks = NDArray[np.int64]
"""Microseconds since 1970 in UTC. Rows without timestamps are one second apart, from 0."""

SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
# A regularly sampled value stands for less than this many samples; a longer silence is a gap.
HOLD_SAMPLES = 5
# Historians commonly store an unchanged value at least once a shift.
MIN_HOLD_ON_CHANGE = 8 * HOUR


@dataclass(frozen=True)
class Series:
    """Each value stands from its time until the next, but for less than `hold`. A NaN ends the one before."""

    times: Ticks
    values: Vector
    hold: int
    linear: bool = False
    """Draw straight lines between neighbouring values instead, which does look ahead to the next one."""

    def places(self, moments: Ticks) -> Rows:
        """Which value stands at each moment, or -1 if none does."""
        places = np.searchsorted(self.times, moments, side="right") - 1
        if len(self.times):
            places[moments - self.times[places] >= self.hold] = -1
        return places

    def at(self, moments: Ticks, places: Rows | None = None) -> Vector:
        if not len(self.times):
            return np.full(moments.shape, np.nan)
        places = self.places(moments) if places is None else places
        values = np.where(places < 0, np.nan, self.values[places])
        if self.linear:
            after = np.minimum(places + 1, len(self.times) - 1)
            span = self.times[after] - self.times[places]
            rise = (self.values[after] - values) * (moments - self.times[places]) / np.maximum(span, 1)
            values += np.where(np.isnan(rise) | (span > self.hold), 0.0, rise)
        return values


def counted_times(rows: int) -> Ticks:
    return np.arange(rows, dtype=np.int64) * SECOND


def spacing(times: Ticks) -> int:
    """The usual time between distinct samples."""
    steps = np.diff(times)
    return int(np.median(steps[steps > 0])) if steps.any() else SECOND


def hold_sampled(times: Ticks) -> int:
    return HOLD_SAMPLES * spacing(times)


def hold_on_change(times: Ticks) -> int:
    return max(MIN_HOLD_ON_CHANGE, 3 * spacing(times))

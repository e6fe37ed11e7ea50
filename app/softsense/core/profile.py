"""Stretches of a tag that an engineer should look at before training."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import median_filter

from softsense.core.arrays import Rows, Vector
from softsense.core.features import Mask
from softsense.core.series import Series, Ticks

MIN_FROZEN = 10
SPIKE_DEVIATIONS = 8
MIN_SHUTDOWN = 3
# A stopped unit's flows, pressures and temperatures are below this share of their usual values.
SHUTDOWN_SHARE = 0.4
# The standard deviation of normal data over their median absolute deviation.
MAD_TO_DEVIATION = 1.4826


@dataclass(frozen=True)
class Profile:
    """Each is an array (stretches, 2) of first and last times."""

    gaps: Ticks
    frozen: Ticks
    spikes: Ticks
    shutdowns: Ticks


def profile(series: Series, start: int, end: int) -> Profile:
    """`start` and `end` are those of the whole dataset."""
    known = ~np.isnan(series.values)
    times, values = series.times[known], series.values[known]
    edges = np.concatenate([[start], times, [end]])
    gaps = np.column_stack([edges[:-1], edges[1:]])[np.diff(edges) > series.hold]
    if len(values) < MIN_FROZEN:
        return Profile(gaps, gaps[:0], gaps[:0], gaps[:0])
    down = values < shutdown_limit(values)
    return Profile(
        gaps, times[_frozen(values, down)], times[_runs(_spikes(values), 1)], times[_runs(down, MIN_SHUTDOWN)]
    )


def robust_deviation(values: Vector) -> float:
    return MAD_TO_DEVIATION * float(np.median(np.abs(values - np.median(values))))


def shutdown_limit(values: Vector) -> float:
    """Below this, the tag looks stopped."""
    usual = float(np.median(values))
    limit = min(SHUTDOWN_SHARE * usual, usual - 4 * robust_deviation(values))
    return limit if limit > 0 else -np.inf


def _runs(flags: Mask, shortest: float) -> Rows:
    """The first and last place of each run of true flags."""
    runs = np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
    runs[:, 1] -= 1
    return runs[runs[:, 1] - runs[:, 0] + 1 >= shortest]


def _frozen(values: Vector, down: Mask) -> Rows:
    """Far longer without a change than is usual for this tag."""
    same = np.diff(values) == 0
    lengths = np.diff(np.flatnonzero(np.concatenate([[True], ~same, [True]])))
    runs = _runs(same & ~down[1:], MIN_FROZEN * np.percentile(lengths, 90, method="lower") - 1)
    runs[:, 1] += 1
    return runs


def _spikes(values: Vector) -> Mask:
    """One or two values far from the median of their neighbours. A step is no spike."""
    steps = np.abs(np.diff(values))
    noise = MAD_TO_DEVIATION * np.median(steps[steps > 0]) if steps.any() else 0.0
    spikes: Mask = np.abs(values - median_filter(values, 5, mode="mirror")) > SPIKE_DEVIATIONS * noise
    return spikes

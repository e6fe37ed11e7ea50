"""Choosing the points of a long trend that are worth drawing."""

import numpy as np

from softsense.core.arrays import Rows, Vector
from softsense.core.series import Ticks


def thin(times: Ticks, values: Vector, budget: int) -> Rows:
    """The places of at most `budget` points, of 5 or more: both ends, and in each equal slice of time the lowest
    and highest value, so that no spike is lost, and a missing one, so that a line breaks there."""
    if len(values) <= budget:
        return np.arange(len(values))
    missing = np.isnan(values)
    slices = (budget - 2) // (3 if missing.any() else 2)
    starts = np.unique(
        np.searchsorted(times, times[0] + (times[-1] - times[0]) // slices * np.arange(slices))
    )
    lengths = np.diff(starts, append=len(values))
    chosen = [np.array([0, len(values) - 1])]
    for flags in (
        *(values == np.repeat(f.reduceat(values, starts), lengths) for f in (np.fmin, np.fmax)),
        missing,
    ):
        places = np.flatnonzero(flags)
        firsts = np.searchsorted(places, starts)
        chosen.append(places[firsts[firsts < len(places)]])
    return np.unique(np.concatenate(chosen))

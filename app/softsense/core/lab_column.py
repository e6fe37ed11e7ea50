"""Finding the samples in a lab value that a historian has held, or drawn as lines, across dense rows."""

from collections.abc import Iterator
from itertools import islice, pairwise

import numpy as np

from softsense.core.arrays import Rows, Vector
from softsense.core.series import Ticks

MIN_SAMPLES = 4
MIN_RUN = 3
# Whether a column is made of lines is judged on this many of them.
TRIAL_LINES = 100


def looks_held(values: Vector) -> bool:
    """A measurement that is merely coarse also repeats, but it moves a digit at a time, and at no set interval."""
    starts = _changes(values)
    runs, jumps = np.diff(starts, append=len(values)), np.abs(np.diff(values[starts]))
    if len(np.unique(values[starts])) < MIN_SAMPLES or np.median(runs) < MIN_RUN or np.mean(runs == 1) > 0.15:
        return False
    return bool(
        np.mean(jumps < 1.5 * jumps.min()) < 0.6 or np.mean(np.abs(runs / np.median(runs) - 1) < 0.05) > 0.5
    )


def held_samples(values: Vector) -> Rows:
    """Where each new result first shows. The first value counts only if the file seems to have all of its run."""
    starts = _changes(values)
    runs = np.diff(starts, append=len(values))
    return starts if runs[0] >= 0.9 * np.median(runs) else starts[1:]


def looks_drawn(times: Ticks, values: Vector) -> bool:
    """A smooth curve is also nearly straight in short stretches, but those grow longer as the tolerance does."""
    if len(values) < MIN_SAMPLES * MIN_RUN or (np.diff(times) == 0).any():
        return False
    tolerance = last_digit(values)
    share = (times[1:-1] - times[:-2]) / (times[2:] - times[:-2])
    bends = values[1:-1] - values[:-2] - share * (values[2:] - values[:-2])
    if np.mean(np.abs(bends) <= tolerance) < 0.6:
        return False
    lines = list(islice(_lines(times, values, tolerance), TRIAL_LINES))
    if len(lines) < MIN_SAMPLES or np.median([len(line) for line in lines]) < MIN_RUN:
        return False
    end = lines[-1].stop
    sloped = sum(values[line.start] != values[(line.start + 3 * line.stop) // 4] for line in lines)
    looser = sum(1 for _ in _lines(times[:end], values[:end], 3 * tolerance))
    return bool(sloped > len(lines) / 2 and looser > 0.8 * len(lines))


def drawn_samples(times: Ticks, values: Vector) -> Rows:
    """The rows nearest to where one line meets the next, and the two ends if their lines are whole."""
    lines = [line for line in _lines(times, values, last_digit(values)) if len(line) > 1]
    corners = []
    for before, after in pairwise(lines):
        near = np.arange((before.start + before.stop) // 2, (after.start + after.stop) // 2 + 1)
        gap = _fit(times, values, before, times[near]) - _fit(times, values, after, times[near])
        corners.append(near[np.abs(gap).argmin()])
    samples = np.unique([0, *corners, len(values) - 1])
    lengths = np.diff(samples)
    whole = lengths >= 0.98 * np.median(lengths)
    return samples[0 if whole[0] else 1 : None if whole[-1] else -1]


def _changes(values: Vector) -> Rows:
    return np.flatnonzero(np.diff(values, prepend=np.nan) != 0)


def last_digit(values: Vector) -> float:
    """The last digit that the file keeps, or about the precision of float32, in which historians store."""
    floor = 3e-7 * float(np.abs(values).max())
    units = (10.0**-digits for digits in range(8))
    return max(floor, next((u for u in units if np.allclose(values / u, np.round(values / u), 0, 1e-3)), 0.0))


def _fit(times: Ticks, values: Vector, line: range, at: Ticks) -> Vector:
    x, y = (times[line.start : line.stop] - times[line.start]).astype(float), values[line.start : line.stop]
    centred = x - x.mean()
    slope = centred @ y / (centred @ centred or 1.0)
    fitted: Vector = y.mean() + slope * (at - times[line.start] - x.mean())
    return fitted


def _lines(times: Ticks, values: Vector, tolerance: float) -> Iterator[range]:
    """The longest stretches of rows, one after another, that are straight within the tolerance."""

    def straight(start: int, stop: int) -> bool:
        if stop > len(values):
            return False
        fitted = _fit(times, values, range(start, stop), times[start:stop])
        return bool(np.abs(fitted - values[start:stop]).max() <= tolerance)

    start = 0
    while start < len(values):
        stop, stride = min(start + 2, len(values)), 1
        while straight(start, stop + stride):
            stop, stride = stop + stride, 2 * stride
        while stride := stride // 2:
            stop += stride * straight(start, stop + stride)
        yield range(start, stop)
        start = stop

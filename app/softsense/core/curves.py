"""Comparing error curves, as in Wu and He's Table 2."""

from collections.abc import Collection
from decimal import ROUND_CEILING, Context

import numpy as np

from softsense.core.arrays import Rows, Vector

LEVELS = 8


def error_levels(curves: Collection[Vector]) -> list[float]:
    """Round errors, evenly spaced in logarithm from below the common start to the lowest that any reached."""
    errors = np.concatenate([*curves, []])
    if not (errors > 0).any():
        return []
    start = max(curve[0] for curve in curves if len(curve))
    steps = np.geomspace(start, errors[errors > 0].min(), LEVELS + 1)[1:]
    two_digits_up = Context(prec=2, rounding=ROUND_CEILING).create_decimal_from_float
    return sorted({level for step in steps if (level := float(two_digits_up(step))) < start}, reverse=True)


def first_at(curve: Vector, level: float) -> int | None:
    """The first place where the curve is at or below the level."""
    reached = np.flatnonzero(curve <= level)
    return int(reached[0]) if len(reached) else None


def log_spaced(length: int, most: int) -> Rows:
    """At most so many places in a curve, with both ends, to draw it on a logarithmic axis."""
    if length <= most:
        return np.arange(length)
    return np.unique(np.geomspace(1, length, most).round().astype(np.intp)) - 1

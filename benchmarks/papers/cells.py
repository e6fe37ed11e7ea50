"""Numbers as the tables show them."""

import math
from collections.abc import Callable, Iterable

import numpy as np


def median(values: Iterable[float]) -> float:
    return float(np.median(list(values)))


def number(value: float) -> str:
    """Two significant digits. Infinity stands for a level that was not reached."""
    if value == math.inf:
        return "never"
    if 0 < value < 1e-3:
        return f"{value:.1e}".replace("e-0", "e-")
    return f"{float(f'{value:.2g}'):,.10g}"


def milliseconds(seconds: float) -> str:
    return number(1e3 * seconds)


def spread(values: Iterable[float], show: Callable[[float], str] = number) -> str:
    """The median, and the quartiles in brackets."""
    values = list(values)
    low, high = np.quantile(values, [0.25, 0.75], method="nearest")
    return show(low) if low == math.inf else f"{show(median(values))} ({show(low)} to {show(high)})"

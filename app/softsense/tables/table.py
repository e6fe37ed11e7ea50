"""What a file becomes: columns of numbers, perhaps with times, and notes on how it was read."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Note:
    """One decision that the user should know of."""

    code: str
    column: str | None
    message: str


@dataclass(frozen=True)
class Column:
    """A tag's values: finite, or NaN where missing. There is one per row, unless it has its own `times`."""

    name: str
    values: NDArray[np.float64]
    unit: str | None = None
    description: str | None = None
    times: NDArray[np.datetime64] | None = None
    """The tag's own clock, in order. Each value then stands until the next, and a NaN ends the one before."""


@dataclass(frozen=True)
class Table:
    """Rows in time order if there are times (UTC, in microseconds), otherwise in file order.

    Where tags have their own clocks, the rows are the distinct times among them.
    """

    columns: list[Column]
    times: NDArray[np.datetime64] | None
    notes: list[Note]
    time_column: str | None = None
    """The header of the column that gave the times; the first of them if each tag has its own."""

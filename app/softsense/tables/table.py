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
    """A tag's values, one per row: finite, or NaN where missing."""

    name: str
    values: NDArray[np.float64]
    unit: str | None = None


@dataclass(frozen=True)
class Table:
    """Rows in time order if there are times (UTC, in microseconds), otherwise in file order."""

    columns: list[Column]
    times: NDArray[np.datetime64] | None
    notes: list[Note]

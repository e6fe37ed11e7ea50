"""The arrays that the reader passes around, and asking polars for them."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
Times = NDArray[np.datetime64]


def mask(found: pl.Series) -> Mask:
    return found.fill_null(False).to_numpy(writable=True)


def matching(cells: pl.Series, pattern: str) -> Mask:
    return mask(cells.str.contains(pattern))


def mostly(found: Mask) -> bool:
    return 2 * int(found.sum()) > found.size


def as_slice(rows: Indices) -> slice | Indices:
    """Rows that follow one another need not be copied."""
    unbroken = len(rows) > 0 and rows[-1] - rows[0] == len(rows) - 1 and (rows[1:] > rows[:-1]).all()
    return slice(int(rows[0]), int(rows[-1]) + 1) if unbroken else rows


def distinct(cells: pl.Series) -> tuple[list[str], NDArray[np.uint32]]:
    """The different texts in order of appearance, and which of them each cell is. An empty cell is ''."""
    filled = cells.fill_null("")
    texts = filled.unique(maintain_order=True)
    return texts.to_list(), filled.cast(pl.Enum(texts)).to_physical().cast(pl.UInt32).to_numpy()


def first_distinct(cells: pl.Series, count: int) -> list[str]:
    """The first few different texts. Unless it is asked for an order, polars gives another on each run."""
    return cells.drop_nulls().unique(maintain_order=True).head(count).to_list()


def mostly_matching(columns: Sequence[pl.Series], pattern: str) -> set[int]:
    """The columns in which most cells match. One call serves them all, since there may be thousands."""
    found = matching(pl.concat(columns), pattern)
    parts = np.split(found, np.cumsum([len(cells) for cells in columns])[:-1])
    return {column for column, part in enumerate(parts) if mostly(part)}

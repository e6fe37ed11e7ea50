"""A file's cells as text, whatever its format."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray


@dataclass(frozen=True)
class Block:
    """Some rows. The cells lie row after row in one series, so a wide file costs no more than a long one."""

    cells: pl.Series
    lines: NDArray[np.int64]

    @property
    def width(self) -> int:
        return len(self.cells) // len(self.lines)

    def column(self, index: int) -> pl.Series:
        return self.cells.gather_every(self.width, index).str.strip_chars()

    def row(self, index: int) -> pl.Series:
        return self.cells.slice(index * self.width, self.width).str.strip_chars()

    def head(self, rows: int) -> "Block":
        return Block(self.cells.head(rows * self.width), self.lines[:rows])


@dataclass(frozen=True)
class Grid:
    """`blocks` starts a new pass over the rows below the header. No block and no row is empty."""

    header: list[str]
    blocks: Callable[[], Iterator[Block]]
    separator: str

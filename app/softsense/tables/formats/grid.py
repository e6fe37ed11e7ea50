"""A file's cells, before anything is known of their meaning."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from softsense.tables.arrays import Floats, Indices

# The head must reach past any title, which may list every tag on a line of its own.
HEAD_ROWS = 12_000
HEAD_CELLS = 40_000
FEWEST_HEAD_ROWS = 30
BLOCK_CELLS = 2**18


@dataclass(frozen=True)
class Row:
    """A line that is not blank. Its cells are stripped."""

    line: int
    cells: list[str]


@dataclass(frozen=True)
class Block:
    """Some rows. The cells lie column after column in one series, so a wide file costs no more than a long one."""

    cells: pl.Series
    lines: Indices
    widths: Indices
    """How many cells each line had, which may be more or fewer than the block holds."""
    typed: Floats | None = None
    """(columns, rows): the cells that the format stores as numbers. They are null in `cells`."""

    def text(self, columns: list[int]) -> pl.Series:
        """The cells of these columns, which are in order. Neighbours are taken together."""
        rows = len(self.lines)
        runs = np.split(columns, np.flatnonzero(np.diff(columns) != 1) + 1) if columns else []
        return pl.concat(
            [self.cells.clear(), *(self.cells.slice(run[0] * rows, len(run) * rows) for run in runs)]
        )

    def spelt(self, column: int, mark: str = ".") -> pl.Series:
        """A column as stripped text, with its typed numbers written out. An empty cell is null."""
        cells = self.text([column]).str.strip_chars()
        if self.typed is not None and not np.isnan(self.typed[column]).all():
            numbers = pl.Series(self.typed[column], nan_to_null=True).cast(pl.String).str.strip_suffix(".0")
            cells = cells.fill_null(numbers.str.replace(".", mark, literal=True))
        return cells.replace("", None) if (cells == "").any() else cells


@dataclass(frozen=True)
class Grid:
    head: list[Row]
    blocks: Callable[[int, int], Iterator[Block]]
    """Starts a pass from a line, with a number of columns. Blocks may hold blank rows."""
    lines: int
    """At least the number of rows."""
    separator: str | None = None
    """None for formats that have cells of their own."""
    named: bool = False
    """Whether the format itself says that the first row is the names."""


def take_head(rows: Iterator[Row], past_line: int = 0) -> list[Row]:
    head: list[Row] = []
    cells = counted = 0
    for row in rows:
        if any(row.cells):
            head.append(row)
            cells += len(row.cells)
            counted += row.line > past_line
        if counted >= FEWEST_HEAD_ROWS and (cells > HEAD_CELLS or counted > HEAD_ROWS):
            break
    return head


def typed_grid(
    width: int, height: int, part: Callable[[int, int], tuple[pl.Series, Floats]], top: int
) -> Grid:
    """A grid over a format with typed cells. `part` gives rows start to stop; the first is on line `top`."""

    def blocks(line: int, columns: int, step: int = 0) -> Iterator[Block]:
        step = step or max(BLOCK_CELLS // width, 256)
        for start in range(max(line - top, 0), height, step):
            stop = min(start + step, height)
            cells, typed = part(start, stop)
            lines = np.arange(start, stop) + top
            yield Block(
                cells.head(columns * len(lines)), lines, np.full(len(lines), columns), typed[:columns]
            )

    def rows() -> Iterator[Row]:
        for block in blocks(top, width, max(HEAD_CELLS // width, FEWEST_HEAD_ROWS) + 1):
            assert block.typed is not None
            whole = Block(block.cells, np.arange(len(block.cells)), block.widths, block.typed.reshape(1, -1))
            cells = whole.spelt(0).fill_null("").to_list()
            for place, line in enumerate(block.lines.tolist()):
                yield Row(line, cells[place :: len(block.lines)])

    return Grid(take_head(rows()), blocks, height)

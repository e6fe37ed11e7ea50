"""Everything under the header, read in one pass."""

from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from softsense.tables.arrays import Indices, Mask, as_slice, mask
from softsense.tables.formats.grid import Block, Grid
from softsense.tables.options import DecimalMark
from softsense.tables.values.numbers import Kind, Numbers, read_numbers

_SAMPLE_CELLS = 1000


@dataclass(frozen=True)
class Body:
    """A column is held as text if it may be a time or a label, and otherwise only as numbers."""

    width: int
    lines: NDArray[np.int32]
    widths: NDArray[np.int32]
    filled: Mask
    texts: dict[int, pl.Series]
    mark: DecimalMark
    _numbers: dict[int, Numbers]

    def numbers(self, column: int) -> Numbers:
        if column not in self._numbers:
            self._numbers[column] = read_numbers(self.texts[column], self.mark)
        return self._numbers[column]

    def is_text(self, column: int) -> bool:
        """Whether it is mostly words."""
        if column not in self.texts:
            return False
        cells = self.texts[column].drop_nulls()
        kinds = read_numbers(cells.gather_every(len(cells) // _SAMPLE_CELLS + 1), self.mark).kinds
        return bool(2 * (kinds == Kind.TEXT).sum() > len(kinds))

    def holds(self, column: int) -> Mask:
        """Which cells are not empty."""
        if column in self.texts:
            return mask(self.texts[column].is_not_null())
        numbers = self._numbers[column]
        return ~np.isnan(numbers.values) | (numbers.kinds > 0)

    def cells(self, column: int, rows: Indices) -> pl.Series:
        """As text, though a plain number may be spelt differently from the file. An empty cell is null."""
        if column in self.texts:
            return self.texts[column][as_slice(rows)]
        numbers = self._numbers[column]
        cells = pl.Series(numbers.values[rows], nan_to_null=True).cast(pl.String)
        odd = np.flatnonzero(numbers.kinds[rows] >= Kind.TEXT)
        return cells.scatter(odd, numbers.written(rows[odd])) if len(odd) else cells

    def fingerprints(self, columns: Sequence[int], rows: Indices) -> pl.Series:
        """Equal for rows that are the same in these columns."""
        series = (
            self.texts[column].gather(rows) if column in self.texts else self._numbers[column].values[rows]
            for column in columns
        )
        return pl.DataFrame({str(place): cells for place, cells in enumerate(series)}).hash_rows()

    def void(self, column: int, rows: Indices) -> None:
        """Make cells missing, for a reason that the caller notes."""
        numbers = self.numbers(column)
        numbers.values[rows], numbers.kinds[rows] = np.nan, Kind.VOID


def read_body(grid: Grid, first_line: int, width: int, as_text: Collection[int], mark: DecimalMark) -> Body:
    numeric = [column for column in range(width) if column not in as_text]
    # The arrays are filled in place, so the file's numbers are never held twice.
    values, kinds = np.empty((len(numeric), grid.lines)), np.zeros((len(numeric), grid.lines), np.uint8)
    lines, widths = np.empty((2, grid.lines), np.int32)
    filled = np.zeros(grid.lines, np.bool_)
    texts = {column: pl.Series(dtype=pl.String) for column in as_text}
    odd_places, odd_texts = [np.empty(0, np.intp)], pl.Series(dtype=pl.String)
    size = 0
    for block in _one_ahead(grid.blocks(first_line, width)):
        count = len(block.lines)
        rows = slice(size, size + count)
        numbers = read_numbers(block.text(numeric), mark)
        read = numbers.values.reshape(-1, count)
        if block.typed is not None:
            typed = block.typed[numeric]
            read = np.where(np.isfinite(typed), typed, read)
        values[:, rows], lines[rows], widths[rows] = read, block.lines, block.widths
        filled[rows] = ~np.isnan(read).all(axis=0)
        if numbers.kinds.any():
            kinds[:, rows] = numbers.kinds.reshape(-1, count)
            filled[rows] |= kinds[:, rows].any(axis=0)
            odd_places.append(numbers.places // count * grid.lines + size + numbers.places % count)
            odd_texts.append(numbers.texts)
        for column, cells in texts.items():
            cells.append(block.spelt(column, mark))
        size += count
    for column, cells in texts.items():
        texts[column] = cells.rechunk()
        filled[:size] |= mask(cells.is_not_null())

    places = np.concatenate(odd_places)
    order = np.argsort(places, kind="stable")
    places, odd_texts = places[order], odd_texts.gather(order)
    edges = np.searchsorted(places, np.arange(len(numeric) + 1) * grid.lines).tolist()
    columns = {
        column: Numbers(
            values[at, :size], kinds[at, :size], places[start:stop] % grid.lines, odd_texts[start:stop]
        )
        for at, (column, start, stop) in enumerate(zip(numeric, edges, edges[1:], strict=False))
    }
    return Body(width, lines[:size], widths[:size], filled[:size], texts, mark, columns)


def _one_ahead(blocks: Iterator[Block]) -> Iterator[Block]:
    """Splitting a block takes about as long as reading its numbers, so the two run side by side."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, blocks, None)
        while block := coming.result():
            coming = pool.submit(next, blocks, None)
            yield block

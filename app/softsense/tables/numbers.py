"""Cells -> numbers, and what stood where there was none."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from softsense.errors import Invalid
from softsense.tables.grid import Block, Grid
from softsense.tables.options import DecimalMark
from softsense.tables.wording import quoted

# The patterns are written for a decimal point; text with decimal commas has its marks swapped first.
_GROUP_MARK = "[,' \u00a0\u202f\u2019]"
_GROUPED = rf"^[+-]?[1-9]\d{{0,2}}({_GROUP_MARK}\d{{3}})+(\.\d*)?$"
_FRACTION = rf"^[+-]?(\d*|\d{{1,3}}({_GROUP_MARK}\d{{3}})+)\.\d+([eE][+-]?\d+)?$"
_EITHER = r"^[+-]?[1-9]\d{0,2}\.\d{3}$"  # 1.234 is also how some write 1234.


@dataclass(frozen=True)
class Numbers:
    """A block's values, (rows, columns), with each column's count of text cells and the first of them."""

    values: NDArray[np.float64]
    text_counts: NDArray[np.int64]
    examples: dict[int, str]


def decimal_mark(grid: Grid) -> DecimalMark:
    """The mark that the first telling numbers use."""
    doubt = None
    for block in grid.blocks():
        for cells in (block.head(100).cells, block.cells):
            points, commas = (_fractions(cells, mark) for mark in (".", ","))
            sure_points, sure_commas = ((~found.str.contains(_EITHER)).sum() for found in (points, commas))
            if sure_points or sure_commas:
                return "," if sure_commas > sure_points else "."
        if doubt is None and len(commas):
            doubt = _with_point(commas, ",")[0]
        # Semicolons come from the locales that group thousands with a point.
        if doubt is None and len(points) and grid.separator == ";":
            doubt = points[0]
    if doubt is not None:
        raise Invalid(
            f"The file does not show whether {quoted(doubt)} has a decimal mark or a thousands mark. "
            "Set `decimal` to '.' or ','."
        )
    return "."


def is_number(cells: pl.Series) -> pl.Series:
    """Whether each cell is a number with either mark."""
    return _cast(_tidy(cells).str.replace(",", ".", literal=True)).is_finite().fill_null(False)


def read_numbers(block: Block, names: Sequence[str], mark: DecimalMark) -> Numbers:
    cells = _with_point(block.cells, mark)
    values = _cast(cells).to_numpy(writable=True)

    # Most cells are plain numbers, so only the others pay for a closer look.
    odd = np.flatnonzero(~np.isfinite(values))
    tidy = _tidy(cells.gather(odd))
    grouped = tidy.str.contains(_GROUPED)
    values[odd] = _cast(tidy).to_numpy()
    values[odd[grouped.to_numpy()]] = _cast(tidy.filter(grouped).str.replace_all(_GROUP_MARK, "")).to_numpy()
    missing = ~np.isfinite(values[odd])
    values[odd[missing]] = np.nan

    text = odd[missing & (tidy != "").to_numpy()]
    other_mark = _with_point(_tidy(cells.gather(text)), ",").str.contains(_FRACTION)
    if other_mark.any():
        cell = int(text[other_mark.arg_true()[0]])
        row, column = divmod(cell, block.width)
        raise Invalid(
            f"Line {block.lines[row]:,} has {quoted(block.cells[cell])} under {quoted(names[column])}, "
            f"but the decimal mark is '{mark}'. Use one mark throughout the file, and set `decimal` to it."
        )
    columns, firsts = np.unique(text % block.width, return_index=True)
    examples = block.cells.gather(text[firsts]).str.strip_chars()
    return Numbers(
        values.reshape(-1, block.width),
        np.bincount(text % block.width, minlength=block.width),
        dict(zip(columns.tolist(), examples, strict=True)),
    )


def _fractions(cells: pl.Series, mark: DecimalMark) -> pl.Series:
    marked = _tidy(_with_point(cells.filter(cells.str.contains(mark, literal=True)), mark))
    return marked.filter(marked.str.contains(_FRACTION))


def _with_point(cells: pl.Series, mark: DecimalMark) -> pl.Series:
    return cells if mark == "." else cells.str.replace_many([",", "."], [".", ","])


def _tidy(cells: pl.Series) -> pl.Series:
    return cells.str.strip_chars().str.replace("\u2212", "-", literal=True)


def _cast(cells: pl.Series) -> pl.Series:
    return cells.cast(pl.Float64, strict=False)

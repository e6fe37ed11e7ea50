"""Text with separators -> a grid of cells.

polars reads each piece of the file that is plain enough. It pads a short row without saying so and can
misplace cells after a stray quote, so cells are counted beside it, and the `csv` module reads the rest.
"""

import csv
import io
import re
from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl

from softsense.errors import Invalid
from softsense.tables.arrays import Indices
from softsense.tables.formats.grid import Block, Grid, Row, take_head
from softsense.tables.formats.separators import ALIGNED, SPACE, find_separator, with_tabs
from softsense.tables.formats.text import count_lines
from softsense.tables.limits import MAX_LINE_BYTES, check_columns, check_line, check_size
from softsense.tables.options import ReadOptions
from softsense.tables.values.numbers import LIKE_A_NUMBER

_BLOCK_BYTES = 2**21
# polars pays for every column of every block, so a wide file gets larger blocks.
_BLOCK_BYTES_PER_COLUMN = 2**12
_QUOTE, _LINE_FEED, _RETURN = b'"\n\r'


def open_text(text: bytes, options: ReadOptions) -> Grid:
    lines = count_lines(text)
    check_size(lines, 1)
    separator = find_separator(text, options.separator)
    head = take_head(_head_rows(text, separator), max(options.header_row or 0, options.data_row or 0))
    return Grid(head, partial(_blocks, text, separator), lines, separator)


def _head_rows(text: bytes, separator: str) -> Iterator[Row]:
    line = 1
    for piece, mark in _pieces(text, 0, separator, _BLOCK_BYTES // 8):
        for offset, cells in _records(piece, mark):
            check_columns(len(cells))
            yield Row(line + offset, [cell.strip() for cell in cells])
        line += piece.count(b"\n")


def _blocks(text: bytes, separator: str, line: int, width: int) -> Iterator[Block]:
    start = 0
    for _ in range(line - 1):
        start = text.find(b"\n", start) + 1 or len(text)
    size = max(_BLOCK_BYTES, width * _BLOCK_BYTES_PER_COLUMN)
    for piece, mark in _pieces(text, start, separator, size):
        if block := _plain_block(piece, mark, line, width):
            line += len(block.lines)
        else:
            block = _any_block(piece, mark, line, width)
            line += piece.count(b"\n")
        yield block


def _pieces(text: bytes, start: int, separator: str, size: int) -> Iterator[tuple[bytes, str]]:
    """Whole lines, and the one character that parts their cells."""
    while start < len(text):
        end = _line_end(text, start + size)
        # A quoted cell may run over several lines. If no line nearby closes it, the quote was a stray one.
        if text.find(b'"', start, end) >= 0 and text.count(b'"', start, end) % 2:
            further = end
            for _ in range(50):
                before, further = further, _line_end(text, further)
                if text.count(b'"', before, further) % 2:
                    end = further
                    break
        piece = text[start:end]
        start = end
        if separator in (SPACE, ALIGNED):
            lines = with_tabs(pl.Series(piece.decode().removesuffix("\n").split("\n")), separator)
            yield (lines.str.join("\n").item() + "\n").encode(), "\t"
        else:
            yield piece if piece.endswith(b"\n") else piece + b"\n", separator


def _line_end(text: bytes, place: int) -> int:
    end = text.find(b"\n", place, place + MAX_LINE_BYTES) + 1 or len(text)
    check_line(end - place)
    return end


def _plain_block(piece: bytes, separator: str, line: int, width: int) -> Block | None:
    widths = _widths(piece, separator, width)
    if widths is None or widths.max() > width:
        return None
    # polars takes the number of columns from the first line.
    opening = (separator.join("0" * width) + "\n").encode()
    try:
        frame = pl.read_csv(opening + piece, has_header=False, separator=separator, infer_schema=False)
    except pl.exceptions.PolarsError:
        return None
    if frame.height != len(widths) + 1:
        return None
    return Block(pl.concat(frame.slice(1).get_columns()), line + np.arange(len(widths)), widths)


def _widths(piece: bytes, separator: str, width: int) -> Indices | None:
    """The number of cells on each line, or None unless every quote encloses a cell on one line."""
    codes = np.frombuffer(piece, np.uint8)
    marks, ends = codes == ord(separator), codes == _LINE_FEED
    if b'"' in piece:
        is_quote = codes == _QUOTE
        quotes, inside = np.flatnonzero(is_quote), np.logical_xor.accumulate(is_quote)
        edges = [ord(separator), _QUOTE, _LINE_FEED, _RETURN]
        beside = np.concatenate([codes[quotes[::2] - 1], codes[quotes[1::2] + 1]])
        if (inside & ends).any() or not np.isin(beside, edges).all():
            return None
        marks &= ~inside
    lines = np.count_nonzero(ends)
    # A short line could hide behind a long one here, but polars refuses the long one.
    if np.count_nonzero(marks) == lines * (width - 1):
        return np.full(lines, width)
    return np.diff(np.searchsorted(np.flatnonzero(marks), np.flatnonzero(ends)), prepend=0) + 1


def _any_block(piece: bytes, separator: str, line: int, width: int) -> Block:
    cells: list[str] = []
    lines, widths = [], []
    for offset, row in _records(piece, separator):
        # Separators at the end of a line, or inside a closing remark, move no value out of its column.
        harmless = len(row) > width and (
            not "".join(row[width:]).strip()
            or not any(re.match(LIKE_A_NUMBER, cell.strip()) for cell in row[width - 1 :])
        )
        lines.append(line + offset)
        widths.append(width if harmless else len(row))
        cells += row[:width] + [""] * (width - len(row))
    by_column = np.arange(len(cells)).reshape(-1, width).T.ravel()
    return Block(pl.Series(cells, dtype=pl.String).gather(by_column), np.array(lines), np.array(widths))


def _records(piece: bytes, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row's cells, and the number of lines before it."""
    lines = io.StringIO(piece.decode(), newline="\n").readlines()
    done = 0
    while done < len(lines):
        first = done
        rest = (lines[place] for place in range(first, min(first + 10_000, len(lines))))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                yield done, cells
                done = first + reader.line_num
        except csv.Error:
            if done == first:
                # Read alone, a line with a stray quote cannot swallow the rows below it.
                yield done, _lenient(lines[done], separator)
                done += 1


def _lenient(line: str, separator: str) -> list[str]:
    if line.count('"') % 2:
        return [cell.strip().strip('"') for cell in line.split(separator)]
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        raise Invalid(
            f"A cell holds more than {csv.field_size_limit():,} characters. Remove it, or set `separator`."
        ) from None

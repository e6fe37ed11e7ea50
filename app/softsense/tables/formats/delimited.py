"""Text with separators -> a grid of cells.

polars reads each piece of the file that is plain enough. It pads a short row without saying so and can
misplace cells after a stray quote, so cells are counted beside it, and the `csv` module reads the rest.
"""

import csv
import io
import re
from collections.abc import Iterator
from functools import partial
from typing import TextIO

import numpy as np
import polars as pl

from softsense.errors import Invalid
from softsense.tables.arrays import Indices
from softsense.tables.formats.grid import Block, Grid, Row, take_head
from softsense.tables.formats.separators import ALIGNED, SAMPLE_LINES, SPACE, find_separator, with_tabs
from softsense.tables.formats.text import Text
from softsense.tables.limits import MAX_LINE_BYTES, check_columns, check_line, check_size
from softsense.tables.options import ReadOptions
from softsense.tables.values.numbers import LIKE_A_NUMBER
from softsense.tables.wording import not_a_table, quoted

_BLOCK_BYTES = 2**21
# polars pays for every column of every block, so a wide file gets larger blocks.
_BLOCK_BYTES_PER_COLUMN = 2**12
_MOST_LINES_IN_A_CELL = 50
_QUOTE, _LINE_FEED = b'"\n'
_GARBLED = re.compile("[À-ÿ]{4,}")
_OTHER_FORMATS = {
    "JSON": re.compile(r'\s*(\{\s*["}]|\[\s*([\[\]{"]|-?[\d.]+\s*[,\]]))'),
    "HTML or XML": re.compile(r"\s*<([!?]|[A-Za-z][^<>]*>\s*<|html|table)"),
}


def open_text(text: Text, options: ReadOptions) -> Grid:
    top = next(_pieces(text, 2**12), b"").decode()
    for name, opening in _OTHER_FORMATS.items():
        if opening.match(top):
            raise not_a_table(f"it looks like {name}")
    if options.encoding is None and (word := _GARBLED.search(top)):
        raise Invalid(
            f"The text comes out garbled, as in {quoted(word[0])}. "
            "Set `encoding` to the one it was saved in, such as cp1251, or save it as UTF-8."
        )
    lines, sample = _survey(text)
    separator = find_separator(top, sample, options.separator)
    head = take_head(_head_rows(text, separator), max(options.header_row or 0, options.data_row or 0))
    return Grid(head, partial(_blocks, text, separator), lines, separator)


def _survey(text: Text) -> tuple[int, list[bytes]]:
    """The number of lines, and some from all through the file, since the first ones may be titles."""
    lines, sample = 0, []
    for piece in _pieces(text, min(len(text.data) // SAMPLE_LINES + 1, _BLOCK_BYTES // 8), whole_cells=False):
        if b"\0" in piece:
            raise not_a_table("it is binary, or not in the `encoding` that it was read in")
        lines += int(np.count_nonzero(np.frombuffer(piece, np.uint8) == _LINE_FEED))
        check_size(lines, 1)
        sample.append(piece[piece.rfind(b"\n", 0, -1) + 1 : -1])
    return lines, sample


def _head_rows(text: Text, separator: str) -> Iterator[Row]:
    line = 1
    for piece in _pieces(text, _BLOCK_BYTES // 8):
        for offset, cells in _records(*_parted(piece, separator)):
            check_columns(len(cells))
            yield Row(line + offset, [cell.strip() for cell in cells])
        line += piece.count(b"\n")


def _blocks(text: Text, separator: str, line: int, width: int) -> Iterator[Block]:
    for lines in _pieces(text, max(_BLOCK_BYTES, width * _BLOCK_BYTES_PER_COLUMN), line):
        piece, mark = _parted(lines, separator)
        if block := _plain_block(piece, mark, line, width):
            line += len(block.lines)
        else:
            block = _any_block(piece, mark, line, width)
            line += piece.count(b"\n")
        yield block


def _pieces(text: Text, size: int, line: int = 1, whole_cells: bool = True) -> Iterator[bytes]:
    """Whole lines from this one on, in the UTF-8 that polars reads. Each ends in a line feed."""
    with text.open() as stream:
        for _ in range(line - 1):
            stream.readline()
        while piece := stream.read(size):
            piece += _rest_of_line(stream)
            # A quoted cell may run over several lines. If no line nearby closes it, the quote was a stray one.
            if whole_cells and '"' in piece and piece.count('"') % 2:
                for _ in range(_MOST_LINES_IN_A_CELL):
                    piece += (more := _rest_of_line(stream))
                    if more.count('"') % 2:
                        break
            # Files that were joined end to end have a byte order mark each.
            yield (piece if piece.endswith("\n") else piece + "\n").replace("\ufeff", "").encode()


def _rest_of_line(stream: TextIO) -> str:
    rest = stream.readline(MAX_LINE_BYTES)
    check_line(len(rest))
    return rest


def _parted(piece: bytes, separator: str) -> tuple[bytes, str]:
    """The lines with one character between their cells, and that character."""
    if separator not in (SPACE, ALIGNED):
        return piece, separator
    lines = with_tabs(pl.Series(piece.decode().removesuffix("\n").split("\n")), separator)
    return (lines.str.join("\n").item() + "\n").encode(), "\t"


def _plain_block(piece: bytes, separator: str, line: int, width: int) -> Block | None:
    widths = _widths(piece, separator, width)
    if widths is None or widths.max() > width:
        return None
    # polars takes the number of columns from the first line.
    opening = (separator.join("0" * width) + "\n").encode()
    try:
        frame = pl.read_csv(
            opening + piece,
            has_header=False,
            separator=separator,
            infer_schema=False,
            truncate_ragged_lines=False,
        )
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
        edges = [ord(separator), _QUOTE, _LINE_FEED]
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

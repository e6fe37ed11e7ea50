"""CSV text -> a grid of cells.

polars' own CSV reader pads a short row with nulls, names no line for a long one, and can misplace
cells after a stray quote. So polars splits plain text, and the `csv` module reads text with quotes.
"""

import csv
import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np
import polars as pl

from softsense.errors import Invalid, TooLarge
from softsense.tables.grid import Block, Grid
from softsense.tables.wording import counted, not_a_table

MAX_COLUMNS = 10_000

# The comma is last because it loses ties: it also occurs in names and numbers.
_SEPARATORS = "\t;,"
_SAMPLE_LINES = 20
_BLOCK_BYTES = 2**21
_BLOCK_CELLS = 2**18
_MAX_LINE_BYTES = 2**23
_NOT_BLANK = re.compile(rb"[^\s,;]")
_LONE_NUMBER = re.compile(rb'(?m)(^|[,;\t])[ "]{0,9}[+-]?[\d.]{0,20}\d[ "]{0,9}($|[,;\t])')


def split_csv(text: bytes) -> Grid:
    first = _NOT_BLANK.search(text)
    if first is None:
        raise Invalid("The file is empty. Send a CSV with a row of column names and rows of numbers.")
    start = text.rfind(b"\n", 0, first.start()) + 1
    separator = _separator(text, start)
    _, header, start = next(_records(text, start, separator))
    if len(header) > MAX_COLUMNS:
        raise TooLarge(
            f"The file has {len(header):,} columns and the limit is {MAX_COLUMNS:,}. Export fewer tags."
        )
    blocks = _quoted_blocks if text.find(b'"', start) >= 0 else _plain_blocks
    return Grid(header, partial(blocks, text, start, separator, len(header)), separator)


def _separator(text: bytes, start: int) -> str:
    """The one that splits the header, and most of the first lines into as many cells."""
    sample = [re.sub(r'"[^"]*"', "", line) for line, _ in islice(_lines(text, start), _SAMPLE_LINES)]

    def agreement(separator: str) -> int:
        counts = [line.count(separator) for line in sample]
        return counts.count(counts[0]) if counts[0] else 0

    best = max(_SEPARATORS, key=agreement)
    return best if agreement(best) else ","


def _lines(text: bytes, start: int) -> Iterator[tuple[str, int]]:
    """Each line, and the offset of its end."""
    stream = io.BytesIO(text)
    stream.seek(start)
    while line := stream.readline(_MAX_LINE_BYTES):
        if len(line) == _MAX_LINE_BYTES:
            raise _long_line()
        yield line.decode(), stream.tell()


def _records(text: bytes, start: int, separator: str) -> Iterator[tuple[int, list[str], int]]:
    """Each row's first line number, its cells, and the offset of its end."""
    end = start

    def lines() -> Iterator[str]:
        nonlocal end
        for line, end in _lines(text, start):  # noqa: B007
            yield line

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=True)
    number = first = _line_number(text, start)
    try:
        for cells in reader:
            yield number, cells, end
            number = first + reader.line_num
    except csv.Error as error:
        raise Invalid(
            f"Line {number:,} is not valid CSV ({error}). Close every quote at the end of its cell, "
            "double the quotes inside one, and remove very long text."
        ) from None


def _quoted_blocks(text: bytes, start: int, separator: str, width: int) -> Iterator[Block]:
    rows = (row for row in _records(text, start, separator) if "".join(row[1]).strip())
    while True:
        cells: list[str] = []
        lines = []
        for line, row, _ in islice(rows, _BLOCK_CELLS // width):
            if len(row) != width:
                raise _ragged(text, line, len(row), width)
            cells += row
            lines.append(line)
        if not lines:
            return
        yield Block(pl.Series(cells, dtype=pl.String), np.array(lines, dtype=np.int64))


def _plain_blocks(text: bytes, start: int, separator: str, width: int) -> Iterator[Block]:
    first = _line_number(text, start)
    while start < len(text):
        end = text.find(b"\n", start + _BLOCK_BYTES) + 1 or len(text)
        if end - start > _BLOCK_BYTES + _MAX_LINE_BYTES:
            raise _long_line()
        lines = pl.Series(text[start:end].decode().removesuffix("\n").split("\n"), dtype=pl.String)
        filled = lines.str.contains(rf"[^\s{separator}]")
        numbers = first + np.flatnonzero(filled.to_numpy())
        rows = lines.filter(filled).str.split(separator)
        if len(ragged := (rows.list.len() != width).arg_true()):
            raise _ragged(text, int(numbers[ragged[0]]), len(rows[ragged[0]]), width)
        if len(rows):
            yield Block(rows.explode(), numbers)
        start, first = end, first + len(lines)


def _line_number(text: bytes, offset: int) -> int:
    return text.count(b"\n", 0, offset) + 1


def _long_line() -> TooLarge:
    return TooLarge(
        f"A line is longer than {_MAX_LINE_BYTES // 2**20} MB. "
        f"Send a CSV with one row on each line and at most {MAX_COLUMNS:,} columns."
    )


def _ragged(text: bytes, line: int, cells: int, width: int) -> Invalid:
    if not _LONE_NUMBER.search(text, 0, _BLOCK_BYTES):
        return not_a_table("it is text without columns of numbers")
    return Invalid(
        f"Line {line:,} has {counted(cells, 'cell')}, but the header has {width:,}. Give every row one cell "
        "for each column, quote cells that hold the separator, and remove titles and footers."
    )

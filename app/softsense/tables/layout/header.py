"""Telling titles from header rows, and the table's width."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median_low

import numpy as np
import polars as pl

from softsense.errors import Invalid
from softsense.tables.arrays import Indices, matching, mostly
from softsense.tables.formats.grid import Grid, Row
from softsense.tables.formats.separators import ALIGNED, SPACE
from softsense.tables.layout.naming import Heading, name_columns
from softsense.tables.layout.start import Survey, find_start, survey
from softsense.tables.options import ReadOptions
from softsense.tables.table import Note
from softsense.tables.vocabulary import RULE, TIME_ROLES, Role, role_of
from softsense.tables.wording import counted, not_a_table, quoted

_MOST_HEADER_ROWS = 12
_SAMPLE_ROWS = 500
_SEVERAL_CELLS = r"\d[;\t]|:\d\d,\d+[.,]|\.\d+,"
_HEADER_LABELS = (*TIME_ROLES, Role.TAG, Role.NAME, Role.DESCRIPTION, Role.UNIT)


@dataclass(frozen=True)
class Header:
    headings: list[Heading]
    rows: list[Row]
    titles: list[Row]
    first_line: int
    sample: list[pl.Series]
    """Each column's first filled cells."""

    @cached_property
    def names(self) -> list[str]:
        return [heading.name for heading in self.headings]

    @cached_property
    def labels(self) -> list[str]:
        return [heading.label for heading in self.headings]


def find_header(grid: Grid, options: ReadOptions, notes: list[Note]) -> Header:
    head = grid.head
    if not head:
        raise Invalid("The file is empty. Send a table with a row of column names and rows of numbers.")
    names_line = 1 if grid.named else options.header_row
    if names_line and all(row.line != names_line for row in head):
        raise Invalid(
            f"Line {names_line:,} is empty or past the end. Set `header_row` to the line of the names."
        )
    seen = survey(head)
    start = _start(grid, seen, names_line, options)
    below = start + np.flatnonzero((seen.numbers | seen.dates)[start:].any(axis=1))
    below = below if len(below) else np.arange(start, len(head))
    usual = median_low(len(head[place].cells) for place in below)
    used = np.flatnonzero(seen.filled[below, :usual].any(axis=0)).tolist()
    dated = [column for column in used if mostly(seen.dates[below, column])]

    above = head[:start]
    if grid.separator in (SPACE, ALIGNED):
        above = [_refitted(row, usual, dated) for row in above]
    rows = [] if names_line == 0 else _header_rows(above, used, names_line)
    if rows and not names_line:
        _refuse_times_across(rows, seen, head)
        rows = _covering(rows, seen, below, dated)
    width = max([usual, *(len(row.cells) for row in rows)])
    headings, rows = name_columns(rows, width, used, names_line, notes)

    titles = [row for row in head[:start] if all(row.line != kept.line for kept in rows)]
    if titles:
        message = (
            f"{counted(len(titles), 'line')} above the values left out, such as line {titles[0].line}, "
            f"{quoted(' '.join(filter(None, titles[0].cells)))}. `header_row` and `data_row` overrule this."
        )
        notes.append(Note("title_lines", None, message))
    if not rows:
        message = (
            f"Line {head[start].line} holds values, so the columns are numbered. `header_row` overrules this."
        )
        notes.append(Note("no_header", None, message))
    cells = [head[place].cells for place in below[:_SAMPLE_ROWS]]
    sample = [
        pl.Series([row[column] for row in cells if column < len(row) and row[column]], dtype=pl.String)
        for column in range(width)
    ]
    if width == 1 and re.search(r"[,;\t]", headings[0].name) and mostly(matching(sample[0], _SEVERAL_CELLS)):
        raise Invalid(
            f"Each row is in one cell, such as {quoted(sample[0][0])}. Send the file as it was before a "
            "spreadsheet saved it, or split the cells with Text to Columns."
        )
    return Header(headings, rows, titles, head[start].line, sample)


def _start(grid: Grid, seen: Survey, names_line: int | None, options: ReadOptions) -> int:
    head = grid.head
    least = sum(row.line <= (names_line or 0) for row in head)
    if options.data_row:
        start: int | None = max(least, sum(row.line < options.data_row for row in head))
    else:
        start = least if grid.named else find_start(head, seen, least)
    if start is not None and start < len(head):
        return start
    if options.data_row:
        raise Invalid(
            f"There are no rows from line {options.data_row:,}. Set `data_row` to the first of them."
        )
    if grid.separator in (SPACE, ALIGNED) and len(head[0].cells) > 3:
        raise not_a_table("it is one line of text")
    raise Invalid("The file has only a header, and no rows under it. Export a period that has data.")


def _refitted(row: Row, width: int, dated: Sequence[int]) -> Row:
    """Where spaces part the cells, a line is a header only if it has a name for each column."""
    line = " ".join(row.cells).lstrip("#% ")
    for cells in (row.cells, line.split(), re.findall(r"\S+(?: [\[(][^\])]*[\])])?", line)):
        if len(cells) == width and cells[0] not in "#%":
            return Row(row.line, cells)
        if len(cells) == width - 1 and len(dated) > 1 and dated[1] == dated[0] + 1:
            return Row(row.line, [*cells[: dated[1]], "", *cells[dated[1] :]])
        if (
            dated
            and len(cells) == width - len(dated)
            and not any(role_of(cell) in TIME_ROLES for cell in cells)
        ):
            rest = iter(cells)
            return Row(row.line, ["" if column in dated else next(rest) for column in range(width)])
    return Row(row.line, [line])


def _header_rows(above: Sequence[Row], used: Sequence[int], names_line: int | None) -> list[Row]:
    """The unbroken rows over the values that reach beyond the first column."""
    first = used[0] if used else 0
    rows: list[Row] = []
    for row in reversed(above):
        if row.line == names_line or (names_line and row.line > names_line):
            rows.insert(0, row)
            continue
        label = row.cells[first] if first < len(row.cells) else ""
        if re.fullmatch(RULE, "".join(row.cells)) and max(map(len, row.cells)) > 1:
            continue
        lone = len(used) > 1 and not any(row.cells[first + 1 :])
        if not rows:
            if not lone or (len(used) == 2 and " " not in label):
                rows = [row]
        elif len(rows) == _MOST_HEADER_ROWS or _is_parted(row, rows[0]):
            break
        elif lone:
            # A single tag's name may stand over its time.
            named = len(used) == 2 and len(row.cells) > 1 and " " not in label
            return [row, *rows] if named else rows
        elif not _is_setting(label, rows, first):
            rows.insert(0, row)
    return rows


def _is_parted(row: Row, under: Row) -> bool:
    """Whether a blank line and a difference in shape set it apart."""
    alike = len(row.cells) == len(under.cells) and sum(map(bool, row.cells)) >= sum(map(bool, under.cells))
    return under.line - row.line > 1 and not alike


def _is_setting(label: str, under: Sequence[Row], first: int) -> bool:
    """Whether a row that starts with this is a line such as `Plant, FCC 1`."""
    if not label or role_of(label) in _HEADER_LABELS or _is_repetitive(under[0]):
        return False
    return label.endswith(":") or any(
        role_of(cell) in TIME_ROLES for row in under for cell in row.cells[: first + 1]
    )


def _is_repetitive(row: Row) -> bool:
    filled = list(filter(None, row.cells))
    return 2 * len(set(filled)) <= len(filled) + 1


def _refuse_times_across(rows: Sequence[Row], seen: Survey, head: Sequence[Row]) -> None:
    place = [row.line for row in head].index(rows[-1].line)
    if seen.dates[place].sum() > max(2, seen.words[place].sum()) and not seen.dates[place + 1 :].any():
        raise Invalid(
            f"The times run across line {rows[-1].line:,}. Transpose the table so that each time is a row, "
            "or set `header_row` to that line if they are names."
        )


def _covering(rows: list[Row], seen: Survey, below: Indices, dated: Sequence[int]) -> list[Row]:
    """A header with fewer cells than the rows may name the wrong columns."""
    length = max(len(row.cells) for row in rows)
    if length == 1 or not mostly(seen.numbers[below, length:].sum(axis=1) > 0):
        return rows
    if not seen.filled[below, length + 1 :].any():
        timely = any(role_of(row.cells[0]) in TIME_ROLES for row in rows)
        # R gives no name to its row labels, and some loggers give one name to the date and the time.
        gap = 1 if timely and dated[:2] == [0, 1] else 0
        if gap or (not timely and not mostly(seen.numbers[below, 0])):
            return [Row(row.line, [*row.cells[:gap], "", *row.cells[gap:]]) for row in rows]
    raise Invalid(
        f"Line {rows[-1].line:,} has {counted(length, 'name')}, but the rows under it have more cells. If numbers "
        "hold the separator, quote them. Otherwise set `header_row` to the line of the names, or to 0 for none."
    )

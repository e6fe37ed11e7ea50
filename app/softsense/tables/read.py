"""A file's bytes -> a table, with a note for each decision made on the way."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from softsense.errors import Invalid
from softsense.tables.delimited import split_csv
from softsense.tables.grid import Grid
from softsense.tables.layout import check_header, check_last_row
from softsense.tables.names import distinct_names
from softsense.tables.numbers import decimal_mark, read_numbers
from softsense.tables.options import DecimalMark, ReadOptions
from softsense.tables.table import Column, Note, Table
from softsense.tables.text import as_text
from softsense.tables.times import Times, check_timezone, find_time_column, read_times
from softsense.tables.wording import counted, not_a_table, quoted

_SAMPLE_ROWS = 100


@dataclass(frozen=True)
class _Body:
    """Everything under the header. `values` is (columns, rows)."""

    values: NDArray[np.float64]
    text_counts: NDArray[np.int64]
    examples: dict[int, str]
    time_cells: pl.Series
    lines: NDArray[np.int64]


def read_table(data: bytes, options: ReadOptions) -> Table:
    """Read a CSV with one header row and perhaps a time column, or raise `Invalid` or `TooLarge`."""
    check_timezone(options.timezone)
    text, notes = as_text(data, options.encoding)
    grid = split_csv(text)
    first = next(grid.blocks(), None)
    if first is None:
        if len(grid.header) == 1 and len(grid.header[0].split()) > 3:
            raise not_a_table("it is one line of text")
        raise Invalid("The file has only a header, and no rows under it. Export a period that has data.")
    sample = first.head(_SAMPLE_ROWS)
    check_header(grid.header, sample)
    names, renamings = distinct_names(grid.header)
    time_index = find_time_column(names, sample, options.time_column)
    mark = options.decimal or decimal_mark(grid)
    if mark != "." and options.decimal is None:
        notes.append(Note("decimal_comma", None, "Commas in numbers were read as decimal marks."))
    body = _read_body(grid, names, time_index, mark)

    columns = []
    for index, (name, values) in enumerate(zip(names, body.values, strict=True)):
        missing, texts = int(np.isnan(values).sum()), int(body.text_counts[index])
        # A separator at the end of every line makes a column with nothing in it, not even a name.
        blank = missing == len(values) and not texts and not grid.header[index].strip()
        if index != time_index and not blank:
            columns.append(Column(name, values))
            notes += _missing_notes(name, len(values), missing, texts, body.examples.get(index, ""))
    if all(np.isnan(column.values).all() for column in columns):
        raise not_a_table("no column holds numbers")
    kept = {column.name for column in columns}
    notes += [note for note in renamings if note.column in kept]
    if time_index is None:
        return Table(columns, None, notes)
    times = read_times(body.time_cells, body.lines, names[time_index], options)
    return _in_time_order(columns, times, notes)


def _read_body(grid: Grid, names: list[str], time_index: int | None, mark: DecimalMark) -> _Body:
    parts, lines = [], []
    text_counts = np.zeros(len(names), dtype=np.int64)
    examples: dict[int, str] = {}
    time_cells = pl.Series(dtype=pl.String)
    for block in grid.blocks():
        numbers = read_numbers(block, names, mark)
        parts.append(numbers.values.T.copy())
        lines.append(block.lines)
        text_counts += numbers.text_counts
        examples = numbers.examples | examples
        if time_index is not None:
            time_cells.append(block.column(time_index))
    check_last_row(block)
    return _Body(np.hstack(parts), text_counts, examples, time_cells, np.concatenate(lines))


def _missing_notes(name: str, rows: int, missing: int, texts: int, example: str) -> list[Note]:
    if texts and missing == rows:
        message = f"It holds text, such as {quoted(example)}, and no numbers, so all its values are missing."
        return [Note("text_column", name, message)]
    notes = []
    if texts:
        message = f"{counted(texts, 'cell')} with text, such as {quoted(example)}, read as missing."
        notes.append(Note("status_text", name, message))
    if missing > texts:
        notes.append(Note("empty_cells", name, f"{counted(missing - texts, 'empty cell')} read as missing."))
    return notes


def _in_time_order(columns: list[Column], times: Times, notes: list[Note]) -> Table:
    if (times[1:] < times[:-1]).any():
        order = np.argsort(times, kind="stable")
        times = times[order]
        for column in columns:
            column.values[:] = column.values[order]
        notes = [*notes, Note("reordered", None, "The rows were not in time order, so they were sorted.")]
    if repeats := int((times[1:] == times[:-1]).sum()):
        message = f"{counted(repeats, 'row')} with the same time as an earlier one, kept in file order."
        notes = [*notes, Note("repeated_times", None, message)]
    return Table(columns, times, notes)

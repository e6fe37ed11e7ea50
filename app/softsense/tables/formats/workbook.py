"""One sheet of an Excel or OpenDocument workbook -> a grid of cells."""

import io
import json

import numpy as np
import orjson
import polars as pl

from softsense.errors import Invalid
from softsense.tables.arrays import Floats
from softsense.tables.formats.archives import declared_size
from softsense.tables.formats.grid import Grid, typed_grid
from softsense.tables.formats.isolation import decode
from softsense.tables.limits import MAX_CELLS, check_size, check_unpacked
from softsense.tables.table import Note
from softsense.tables.wording import listed, quoted

_BASE_MEMORY = 300_000_000
_MEMORY_PER_BYTE = 12


def open_workbook(data: bytes, wanted: str | None, notes: list[Note]) -> Grid:
    size = declared_size(data)
    check_unpacked(size)
    request = json.dumps({"sheet": wanted, "max_cells": MAX_CELLS}).encode() + b"\n"
    decoded = decode("sheet.py", "Excel", request + data, _BASE_MEMORY + _MEMORY_PER_BYTE * size)
    output = io.BytesIO(decoded)
    sheet = orjson.loads(output.readline())
    if sheet["sheet"] is None:
        raise Invalid(
            f"The workbook has no sheet {quoted(wanted or 'of cells')}. "
            f"Set `sheet` to one of {listed(sheet['sheets'])}."
        )
    width, height = sheet["width"], sheet["height"]
    if not width:
        raise Invalid(
            f"The sheet {quoted(sheet['sheet'])} is empty. Set `sheet` to one that holds the table."
        )
    check_size(height, width)
    if others := [name for name in sheet["sheets"] if name != sheet["sheet"]]:
        message = (
            f"Only {quoted(sheet['sheet'])} was read, not {listed(others)}. Set `sheet` to read another."
        )
        notes.append(Note("other_sheets", None, message))

    listed_places, listed_texts = orjson.loads(output.readline())
    places, texts = np.array(listed_places, np.intp), pl.Series(listed_texts, dtype=pl.String)
    numbers = np.frombuffer(decoded, np.float64, offset=output.tell()).reshape(height, width)

    def part(start: int, stop: int) -> tuple[pl.Series, Floats]:
        first, last = np.searchsorted(places, [start * width, stop * width])
        rows, columns = np.divmod(places[first:last] - start * width, width)
        sources = np.full((width, stop - start), np.nan)
        sources[columns, rows] = np.arange(first, last)
        cells = texts.gather(pl.Series(sources.ravel(), nan_to_null=True).cast(pl.UInt32))
        return cells, numbers[start:stop].T.copy()

    return typed_grid(width, height, part, sheet["top"])

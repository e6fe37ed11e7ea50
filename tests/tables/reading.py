"""Short ways to read a made-up file and to look at the result."""

import io
from datetime import date, time

import numpy as np
import xlsxwriter

from softsense.tables import ReadOptions, read_table


def read(data, **options):
    return read_table(data if isinstance(data, bytes) else data.encode(), ReadOptions(**options))


def values(table):
    """Each column as a list, with None for a missing value."""
    return {
        c.name: [None if np.isnan(value) else value for value in c.values.tolist()] for c in table.columns
    }


def units(table):
    return {column.name: column.unit for column in table.columns}


def notes(table):
    return {(note.code, note.column): note.message for note in table.notes}


def codes(table):
    return {note.code for note in table.notes}


def clock(times):
    """Times of day, as HH:MM."""
    return [str(moment)[11:16] for moment in times]


def column(cells, name="a", separator=";"):
    """A file with these cells beside a column of plain numbers."""
    return "".join(f"{cell}{separator}{other}\n" for cell, other in [(name, "b"), *((c, 0.5) for c in cells)])


def xlsx(**sheets):
    """A workbook from lists of rows. Dates and times become date cells."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as workbook:
        dated, timed = (workbook.add_format({"num_format": form}) for form in ("yyyy-mm-dd hh:mm", "hh:mm"))
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            for down, row in enumerate(rows):
                for across, cell in enumerate(row):
                    form = dated if isinstance(cell, date) else timed if isinstance(cell, time) else None
                    sheet.write(down, across, cell, form)
    return file.getvalue()

"""A file's bytes -> a grid of cells, whatever the format. The content decides, never the file's name."""

from softsense.tables.formats.archives import is_zipped_workbook, unpack
from softsense.tables.formats.delimited import open_text
from softsense.tables.formats.grid import Grid
from softsense.tables.formats.parquet import open_parquet
from softsense.tables.formats.text import as_text
from softsense.tables.formats.workbook import open_workbook
from softsense.tables.options import ReadOptions
from softsense.tables.table import Note

_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"


def open_grid(data: bytes, options: ReadOptions, notes: list[Note]) -> Grid:
    data, sheet = unpack(data, options.sheet, notes)
    if data.startswith(_OLD_WORKBOOK) or is_zipped_workbook(data):
        return open_workbook(data, sheet, notes)
    if data.startswith(b"PAR1") and b"\0" in data[:1000]:
        return open_parquet(data)
    return open_text(as_text(data, options, notes), options)

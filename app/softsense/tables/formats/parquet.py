"""A Parquet file -> a grid of cells. The names count as line 1."""

from dataclasses import replace

import numpy as np
import polars as pl

from softsense.tables.arrays import Floats
from softsense.tables.formats.grid import Grid, Row, typed_grid
from softsense.tables.formats.isolation import decode
from softsense.tables.limits import check_size, check_unpacked
from softsense.tables.wording import damaged, not_a_table

_BASE_MEMORY = 700_000_000
_MEMORY_PER_CELL = 64


def open_parquet(data: bytes) -> Grid:
    try:
        scan = pl.scan_parquet(data)
        names, height = scan.collect_schema().names(), scan.select(pl.len()).collect().item()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise damaged("Parquet") from None
    if not names:
        raise not_a_table("it has no columns")
    check_size(height, len(names))
    check_unpacked(8 * height * len(names))
    memory = _BASE_MEMORY + 2 * len(data) + _MEMORY_PER_CELL * height * len(names)
    columns = pl.read_ipc(decode("columns.py", "Parquet", data, memory)).get_columns()

    def part(start: int, stop: int) -> tuple[pl.Series, Floats]:
        typed = np.full((len(columns), stop - start), np.nan)
        cells = [pl.Series(dtype=pl.String).extend_constant(None, stop - start)] * len(columns)
        for place, column in enumerate(columns):
            if column.dtype == pl.String:
                cells[place] = column[start:stop]
            else:
                typed[place] = column[start:stop].to_numpy()
        return pl.concat(cells), typed

    grid = typed_grid(len(names), height, part, top=2)
    # pandas stores an index that has no name under this one.
    header = Row(1, ["" if name.startswith("__index_level_") else name.strip() for name in names])
    return replace(grid, head=[header, *grid.head], named=True)

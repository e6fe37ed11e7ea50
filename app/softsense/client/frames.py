"""pandas and polars frames, as a file to upload or as rows. Importing this loads polars."""

import io
from collections import Counter
from typing import Any

import numpy as np
import polars as pl
import polars.selectors as cs

from softsense.errors import Invalid

PLAIN_CSV = {"encoding": "utf-8", "separator": ",", "header_row": 1, "data_row": 2, "decimal": "."}


def as_file(frame: Any) -> tuple[str, io.BytesIO, dict[str, Any]]:
    """A name, the bytes, and the options to read them with. Every digit and each time's instant is kept.

    Numbers and times go as CSV, since the server starts a process for each Parquet file. Text goes as Parquet,
    which keeps it apart from the numbers: a column of `1,5` has a decimal mark of its own.
    """
    table, file = as_polars(frame), io.BytesIO()
    if not (table.height and all(kind in (pl.Float64, pl.Datetime) for kind in table.dtypes)):
        table.write_parquet(file, compression="lz4", statistics=False)
        return "frame.parquet", file, {}
    table.with_columns(
        cs.float().fill_nan(None),
        cs.datetime(time_zone="*").dt.convert_time_zone("UTC").dt.to_string("%FT%T%.fZ"),
    ).write_csv(file, datetime_format="%FT%T%.f")
    return "frame.csv", file, PLAIN_CSV


def as_rows(frame: Any, times: Any) -> tuple[list[dict[str, Any]], Any]:
    """`times` may name a column. Without it, a frame's one column or index of times is taken."""
    table = as_polars(frame)
    if times is None:
        clocks = [name for name, kind in table.schema.items() if kind in (pl.Datetime, pl.Date)]
        if len(clocks) > 1:
            raise Invalid(f"The frame has times in {clocks}. Name the rows' own in `times`.")
        times = clocks[0] if clocks else None
    if isinstance(times, str):
        if times not in table.columns:
            raise Invalid(f"`times` names {times!r}, which is not a column of the frame.")
        table, times = table.drop(times), table[times].to_list()
    return table.to_dicts(), times


def as_polars(frame: Any) -> pl.DataFrame:
    """With numbers as doubles. A pandas index of times becomes the first column, and any other is dropped."""
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        return frame.lazy().cast({cs.numeric() | cs.boolean(): pl.Float64}).collect()
    if not (hasattr(frame, "iloc") and frame.ndim == 2):
        raise Invalid(
            f"Give a path, a binary file, or a pandas or polars frame, not a {type(frame).__name__}."
        )
    # `pl.from_pandas` needs pyarrow for text and for times with a zone.
    columns = [_series(str(name), column) for name, column in frame.items()]
    levels = (frame.index.get_level_values(level) for level in range(frame.index.nlevels))
    for index in levels:
        if index.dtype.kind == "M" and str(index.name or "time") not in map(str, frame.columns):
            columns.insert(0, _series(str(index.name or "time"), index.to_series()))
        elif index.dtype.kind == "M" and index.name is None:
            columns.insert(0, _series("index", index.to_series()))
    for name, count in Counter(column.name for column in columns).items():
        if count > 1:
            raise Invalid(f"The frame has {count} columns named {name!r}. Give each its own name.")
    return pl.DataFrame(columns)


def _series(name: str, column: Any) -> pl.Series:
    if column.dtype.kind == "M":
        times = pl.Series(name, column.to_numpy("datetime64[us]"))
        return times.dt.replace_time_zone("UTC") if column.dt.tz else times
    if column.dtype.kind in "biuf":
        return pl.Series(name, column.to_numpy(float, na_value=np.nan), nan_to_null=True)
    if column.dtype.kind == "m":
        return _series(name, column.dt.total_seconds())
    # Such as numbers among a historian's status text, which the server tells apart.
    cells = [None if gap else str(cell) for cell, gap in zip(column.tolist(), column.isna(), strict=True)]
    return pl.Series(name, cells, pl.String)

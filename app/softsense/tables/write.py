"""Columns -> CSV."""

import csv
import io
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_csv(columns: Mapping[str, NDArray[Any]], times: NDArray[np.datetime64] | None) -> bytes:
    """UTF-8, with any times (UTC) first under the name `time`. A missing number is an empty cell."""
    names = [_inert(name) for name in columns]
    series = [_cells(values) for values in columns.values()]
    if times is not None:
        names.insert(0, "time")
        series.insert(0, pl.Series(times.astype("datetime64[us]")).dt.strftime("%Y-%m-%dT%H:%M:%S%.f+00:00"))
    # polars wants distinct names, and a tag may be called `time` too.
    header = io.StringIO()
    csv.writer(header, lineterminator="\n").writerow(names)
    body = io.BytesIO()
    frame = pl.DataFrame({str(index): cells for index, cells in enumerate(series)})
    frame.write_csv(body, include_header=False)
    return header.getvalue().encode() + body.getvalue()


def _cells(values: NDArray[Any]) -> pl.Series:
    if values.dtype.kind == "f":
        return pl.Series(np.where(np.isfinite(values), values, np.nan), nan_to_null=True)
    if values.dtype.kind in "OU":
        return pl.Series([None if cell is None else _inert(str(cell)) for cell in values], dtype=pl.String)
    return pl.Series(values)


def _inert(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the text as a formula."""
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text

"""Settling the order of day, month and year for a whole file."""

import re

import numpy as np
import polars as pl

from softsense.errors import Invalid
from softsense.tables.arrays import Mask, Times, matching
from softsense.tables.options import ReadOptions
from softsense.tables.table import Note
from softsense.tables.times.forms import OPEN_ORDER, Order, Stamps, read_written
from softsense.tables.wording import counted, quoted

_SHORT_YEAR = r"^\d\d[-/.]\d\d?[-/.]\d\d?($|[ T,])"
# A date that fits only the other order is a typing error if it is outnumbered by this much.
_PROOFS_PER_TYPO = 50
_IN_HEADER: dict[Order, re.Pattern[str]] = {
    "dmy": re.compile(r"(?i)\b(dd|tt|jj)[-/.]mm[-/.][yja]{2}"),
    "mdy": re.compile(r"(?i)\bmm[-/.]dd[-/.]yy"),
}
_DAY = np.timedelta64(1, "D")


def read_dates(
    cells: pl.Series,
    others: pl.Series,
    witness: Times | None,
    label: str,
    options: ReadOptions,
    notes: list[Note],
) -> Stamps:
    """`others` are the file's other dates, and `witness` the same times as `cells` from a column of numbers."""
    # The usual file is cleared by a test that costs a third of the full one.
    if options.year_first or cells.str.contains("^[0-9]{4}-").all():
        return read_written(cells, "ymd")
    open_ = matching(cells, OPEN_ORDER)
    if not open_.any():
        return read_written(cells, "dmy")
    example = quoted(cells[int(open_.argmax())])
    if options.day_first is not None:
        stamps = read_written(cells, "dmy" if options.day_first else "mdy")
    else:
        readings: dict[Order, Stamps] = {"dmy": read_written(cells, "dmy"), "mdy": read_written(cells, "mdy")}
        if options.year_first is None:
            _check_year_is_last(cells, list(readings.values()), example)
        order = _shown_by(cells, readings) or _witnessed(readings, witness)
        order = order or _shown_by(others, {order: read_written(others, order) for order in readings})
        order = order or next((order for order, form in _IN_HEADER.items() if form.search(label)), None)
        if order is None and (readings["dmy"].times != readings["mdy"].times)[readings["dmy"].read].any():
            raise Invalid(
                f"The file has dates such as {example}, and no row shows whether the day or the month comes "
                "first. Set `day_first` to true or false."
            )
        stamps = readings[order or "dmy"]
        if order:
            first = "day" if order == "dmy" else "month"
            message = (
                f"{counted(int(open_.sum()), 'date')} such as {example} read with the {first} first, "
                "as the file shows. `day_first` overrules this."
            )
            notes.append(Note("date_order", None, message))
    if options.year_first is None:
        _undo_spreadsheet_swap(stamps, open_, notes)
    return stamps


def _shown_by(cells: pl.Series, readings: dict[Order, Stamps]) -> Order | None:
    day, month = readings["dmy"].read, readings["mdy"].read
    only_day, only_month = np.flatnonzero(day & ~month), np.flatnonzero(month & ~day)
    fewer, more = sorted((len(only_day), len(only_month)))
    if fewer * _PROOFS_PER_TYPO > more:
        raise Invalid(
            f"The file has both {quoted(cells[int(only_day[0])])}, with the day first, and "
            f"{quoted(cells[int(only_month[0])])}, with the month first. Write all dates one way, or set "
            "`day_first` and `bad_rows=drop`."
        )
    return None if not more else "dmy" if len(only_day) > len(only_month) else "mdy"


def _witnessed(readings: dict[Order, Stamps], witness: Times | None) -> Order | None:
    """The witness may be in another time zone, but the wrong order is off by weeks."""
    if witness is None or len(witness) != len(readings["dmy"].times):
        return None
    near = {order: int((abs(stamps.times - witness) <= _DAY).sum()) for order, stamps in readings.items()}
    best = max(near, key=near.__getitem__)
    return best if near["dmy"] != near["mdy"] and 2 * near[best] > len(witness) else None


def _check_year_is_last(cells: pl.Series, readings: list[Stamps], example: str) -> None:
    """With 25/03/04, taking the day for the year spreads a few days over as many years."""
    short = matching(cells, _SHORT_YEAR)
    if not short.any():
        return
    year_first = read_written(cells, "ymd")
    most = max(stamps.read.sum() for stamps in readings)
    if year_first.read.sum() < max(most, 1):
        return
    spans = [_span(stamps) for stamps in readings if stamps.read.sum() == year_first.read.sum()]
    dashed = "-" in cells[int(short.argmax())][:3]
    if not spans or _span(year_first) < min(spans) or (dashed and _span(year_first) == min(spans)):
        raise Invalid(
            f"The file has dates such as {example}, which may start or end with the year. "
            "Set `year_first` to true, or set `day_first`."
        )


def _span(stamps: Stamps) -> int:
    return int(np.ptp(stamps.times[stamps.read].astype(np.int64)))


def _undo_spreadsheet_swap(stamps: Stamps, open_: Mask, notes: list[Note]) -> None:
    """A spreadsheet set to the other order turns 01/02 into the wrong date, and leaves 13/02 as text."""
    converted = stamps.read & ~open_
    if not converted.any():
        return
    months = stamps.times.astype("M8[M]")
    days = (stamps.times.astype("M8[D]") - months).astype(np.int64)
    if (days[converted] >= 12).any() or (days[stamps.read & open_] < 12).any():
        return
    month_numbers = months.astype(np.int64) % 12
    swapped = (months + (days - month_numbers)).astype("M8[D]") + month_numbers
    mended = np.where(converted, swapped + (stamps.times - stamps.times.astype("M8[D]")), stamps.times)
    if _travel(mended[stamps.read]) * 2 < _travel(stamps.times[stamps.read]):
        stamps.times[:] = mended
        message = (
            f"{counted(int(converted.sum()), 'date')} had day and month exchanged by a spreadsheet, and were "
            f"put back, such as {mended[converted][0].astype('M8[D]')}. `year_first=false` overrules this."
        )
        notes.append(Note("swapped_dates", None, message))


def _travel(times: Times) -> float:
    return float((abs(np.diff(times)) / _DAY).sum())

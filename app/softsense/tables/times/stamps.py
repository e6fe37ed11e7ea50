"""Reading the columns of a time source, for every row of the file."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from softsense.errors import Invalid
from softsense.tables.arrays import Mask, Times, mask, matching, mostly
from softsense.tables.options import ReadOptions
from softsense.tables.table import Note
from softsense.tables.times.forms import NO_TIME, Stamps, read_counted, read_with_pattern, read_written
from softsense.tables.times.order import read_dates
from softsense.tables.times.sources import SPREADSHEET_DAY_ZERO, Source
from softsense.tables.values.numbers import any_number
from softsense.tables.wording import quoted

_SECONDS = {"day": 86_400, "hour": 3600, "minute": 60, "second": 1, "millisecond": 1e-3}
_ANY_DAY = "2000-01-01"
_SAMPLE_ROWS = 2000


def read_stamps(
    used: Sequence[Source],
    unused: Sequence[Source],
    texts: Mapping[int, pl.Series],
    labels: Sequence[str],
    options: ReadOptions,
    notes: list[Note],
) -> list[Stamps]:
    """The times of each used source. All are read together, since a file writes its dates one way."""
    written = [source for source in used if not source.count]
    read: dict[Source, Stamps] = {}
    if written:
        cells = pl.concat([_date_cells(source, texts) for source in written])
        if options.time_format and "%" in options.time_format:
            whole = read_with_pattern(cells, options.time_format)
        else:
            others = pl.concat([cells.clear(), *(texts[other.date] for other in unused if not other.numeric)])
            witness = next((_counted(other, texts).times for other in unused if other.count), None)
            whole = read_dates(cells, others, witness, labels[written[0].date], options, notes)
            _read_stray_serials(cells, whole)
        parts = zip(np.split(whole.times, len(written)), np.split(whole.local, len(written)), strict=True)
        read = {source: Stamps(*part) for source, part in zip(written, parts, strict=True)}
    found = [read.get(source) or _counted(source, texts) for source in used]
    for source, stamps in zip(used, found, strict=True):
        for unit, column in source.added:
            _add(stamps, unit, texts[column])
        if source.added and texts[source.date].has_nulls():
            _refuse_past_midnight(stamps, mask(texts[source.date].is_not_null()), labels[source.date])
        if not options.time_format:
            _refuse_lost_detail(source, stamps, texts[source.date], labels[source.date])
    return found


def _refuse_lost_detail(source: Source, stamps: Stamps, cells: pl.Series, label: str) -> None:
    """Two ways of saving a file leave times that can be read, and are wrong."""
    first = cells.head(_SAMPLE_ROWS)
    if source.count and mostly(matching(first, r"^\d([.,]\d{1,5})?E\+\d+$")) and first.is_duplicated().any():
        example = quoted(first.drop_nulls()[0])
        raise Invalid(
            f"A spreadsheet has rounded the times under {quoted(label)} to numbers such as {example}. "
            "Send the file as it was first exported, or set `time_format=none`."
        )
    if _lacks_am_and_pm(stamps):
        raise Invalid(
            f"The times under {quoted(label)} go from 12 back to 1 each day, with no AM or PM. Export them on a "
            "24-hour clock, or if they are on one, set `time_format` to a pattern such as %Y-%m-%d %H:%M."
        )


def _refuse_past_midnight(stamps: Stamps, dated: Mask, label: str) -> None:
    """Under a date that is printed once, 02:00 after 18:00 may be that morning or the next."""
    times, dated = stamps.times[stamps.read], dated[stamps.read]
    openings = times[np.maximum.accumulate(np.where(dated, np.arange(len(times)), 0))]
    earlier = times < openings
    if earlier.any() and ((times > openings).any() or openings[-1] > openings[0]):
        raise Invalid(
            f"Under {quoted(label)}, a row with no date has an earlier time than the dated row above it, so "
            f"{times[earlier][0].astype('M8[m]')} may belong to the next day. Write the date on every row."
        )


def _lacks_am_and_pm(stamps: Stamps) -> bool:
    # The first rows clear nearly every file.
    for part in (stamps.times[:_SAMPLE_ROWS], stamps.times):
        hours = part[~np.isnat(part)].astype("M8[h]").view(np.int64)
        if ((hours % 24 == 0) | (hours % 24 > 12)).any():
            return False
    turns = hours[1:][np.abs(np.diff(hours)) == 11]
    return len(np.unique(turns // 24)) > 1 and len(np.unique(hours % 24)) == 12


def _counted(source: Source, texts: Mapping[int, pl.Series]) -> Stamps:
    assert source.count
    return read_counted(any_number(texts[source.date]), source.count)


def _date_cells(source: Source, texts: Mapping[int, pl.Series]) -> pl.Series:
    cells = texts[source.date]
    for column in source.month_and_day:
        cells = cells + "-" + texts[column]
    # Reports print the date only on a day's first row.
    if not source.added:
        return cells
    return cells.forward_fill().set(texts[source.added[0][1]].is_null(), None)


def _read_stray_serials(cells: pl.Series, stamps: Stamps) -> None:
    """A date cell that has lost its format shows Excel's count of days."""
    unread = np.flatnonzero(~stamps.read & mask(cells.is_not_null()))
    if not len(unread) or not stamps.read.any():
        return
    times, known = read_counted(any_number(cells.gather(unread)), "excel").times, stamps.times[stamps.read]
    year = np.timedelta64(365, "D")
    near = (times > known.min() - year) & (times < known.max() + year)
    stamps.times[unread[near]], stamps.local[unread[near]] = times[near], True


def _add(stamps: Stamps, unit: str, cells: pl.Series) -> None:
    if unit in _SECONDS:
        seconds = any_number(cells) * _SECONDS[unit]
        seconds = np.where((seconds >= 0) & (seconds <= _SECONDS["day"]), seconds, np.nan)
        stamps.times[:] += (np.round(seconds, 3 if unit != "day" else 0) * 1e6).round().astype("m8[us]")
        return
    if unit == "digits":
        cells = cells.str.zfill(6 if matching(cells, r"^\d{5,6}$").any() else 4)
    # A workbook may hold midnight as 0, or as its first day with no time.
    cells = cells.str.replace(SPREADSHEET_DAY_ZERO, "").str.replace(r"^(0|1899-12-3[01])$", "00:00")
    clock = read_written(f"{_ANY_DAY} " + cells, "ymd")
    times: Times = stamps.times + (clock.times - np.datetime64(_ANY_DAY))
    stamps.times[:] = np.where(clock.read, times, NO_TIME)
    stamps.local[:] &= clock.local

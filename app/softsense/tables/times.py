"""Finding the time column, and reading it as UTC."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from softsense.errors import Invalid
from softsense.tables.grid import Block
from softsense.tables.names import find_name
from softsense.tables.options import ReadOptions
from softsense.tables.wording import quoted

Times = NDArray[np.datetime64]

# Wider than what can be read, so that an unknown form is refused instead of passing for text.
_LIKE_A_DATE = (
    r"^(\d{4}-\d\d?-\d|\d{1,4}/\d\d?/\d|\d\d?-\d\d?-\d\d|\d\d?\.\d\d?\.\d\d|\d{4}\.\d\d?\.\d|\d{8}T\d|\d{4}年)"
    r"|^(\p{L}+,? )?(\d\d?\.?[- /]?\p{L}{3,9}\.?[- /]?|\p{L}{3,9}\.? \d\d?,? )(\d{4}|\d\d)( |$)"
)
_CLOCK = r"^\d\d?(:\d\d|\.\d\d\.\d\d$)"
_FORM = re.compile(
    r"(?P<first>\d{4}|\d\d?)(?P<mark>[-/.])\d\d?(?P=mark)(?P<last>\d{4}|\d\d?)"
    r"((?P<gap>T|,? )\d\d?:\d\d(?P<seconds>:\d\d(?P<fraction>\.\d{1,9})?)?(?P<half> ?[AaPp][Mm])?"
    r"((?P<utc> ?(Z|UTC))|(?P<space> ?)(?P<offset>[+-]\d\d(:?\d\d)?))?)?",
    re.ASCII,
)
# Outside these lie placeholders such as 0001-01-01, and two-digit years taken for whole ones.
_EARLIEST, _LATEST = np.datetime64("1800", "us"), np.datetime64("2200", "us")


@dataclass(frozen=True)
class _Reading:
    """Times as far as they could be read: in UTC, or on the local clock where `local`."""

    times: Times
    local: NDArray[np.bool_]
    failed_row: int | None


def looks_like_date(cells: pl.Series) -> pl.Series:
    return cells.str.strip_chars().str.contains(_LIKE_A_DATE)


def check_timezone(timezone: str) -> None:
    try:
        known = bool(re.fullmatch(r"[A-Za-z][\w/+-]{0,60}", timezone, re.ASCII))
        if known:
            _to_utc(np.array([_LATEST]), timezone)
    except pl.exceptions.PolarsError:
        known = False
    if not known:
        raise Invalid(
            f"The time zone {quoted(timezone)} is unknown. "
            "Set `timezone` to a name such as UTC or Europe/Berlin."
        )


def find_time_column(names: Sequence[str], sample: Block, wanted: str | None) -> int | None:
    """The column asked for, or else the only one whose filled cells are mostly dates."""
    if wanted is not None:
        return names.index(find_name(wanted, names, "time column"))
    cells = sample.cells.str.strip_chars()

    def per_column(found: pl.Series) -> NDArray[np.int64]:
        return np.asarray(found.to_numpy().reshape(-1, sample.width).sum(axis=0))

    half = per_column(cells != "") / 2
    dates = np.flatnonzero(per_column(looks_like_date(cells)) > half)
    if not len(dates):
        return None
    date = int(dates[0])
    clocks = np.setdiff1d(np.flatnonzero(per_column(cells.str.contains(_CLOCK)) > half), [date])
    if len(clocks) and not sample.column(date).str.contains(r":\d\d").any():
        raise Invalid(
            f"The date is in {quoted(names[date])} and the time of day in {quoted(names[clocks[0]])}. "
            "Join them in one column, or set `time_column` to use the date alone."
        )
    if len(dates) > 1:
        raise Invalid(
            f"Both {quoted(names[date])} and {quoted(names[dates[1]])} hold times. "
            "Set `time_column` to the one that says when the whole row was sampled."
        )
    return date


def read_times(cells: pl.Series, lines: NDArray[np.int64], name: str, options: ReadOptions) -> Times:
    def refusal(row: int, why: str) -> Invalid:
        return Invalid(
            f"Line {lines[row]:,} has {quoted(cells[row])} in the time column {quoted(name)}, {why}"
        )

    stated = options.day_first is not None
    orders = [bool(options.day_first)]
    if not stated and cells.str.contains(r"^\d\d?[-/.]").any():
        orders.append(True)
    readings = [_read(cells, day_first, short_years=stated) for day_first in orders]
    whole = [reading for reading in readings if reading.failed_row is None]
    if not whole:
        raise refusal(
            max(reading.failed_row or 0 for reading in readings),
            "which cannot be read as a time. Write it like 2025-03-31 14:00 or remove the row. "
            "For dates like 31/03/25, check `day_first`; to use another column, set `time_column`.",
        )
    times, local = whole[0].times, whole[0].local
    if len(differing := np.flatnonzero(times != whole[-1].times)):
        raise refusal(
            int(differing[0]), "and no row shows whether the day or the month comes first. Set `day_first`."
        )
    times[local] = _to_utc(times[local], options.timezone)
    if len(unclear := np.flatnonzero(np.isnat(times))):
        raise refusal(
            int(unclear[0]),
            f"an hour that clocks in {options.timezone} skipped or repeated. Export times in UTC or with "
            "offsets, or if the clock never changes set `timezone` to a fixed one, "
            "such as Etc/GMT-1 for UTC+1.",
        )
    return times


def _read(cells: pl.Series, day_first: bool, short_years: bool) -> _Reading:
    """Take the form of the first unread cell and read all that share it, until none is left."""
    times = np.full(len(cells), np.datetime64("NaT", "us"))
    local = np.zeros(len(cells), dtype=np.bool_)
    while len(unread := np.flatnonzero(np.isnat(times))):
        row = int(unread[0])
        form = _FORM.fullmatch(cells[row])
        if form and (pattern := _pattern(form, day_first, short_years)):
            read = cells.gather(unread).str.to_datetime(pattern, time_unit="us", strict=False, cache=False)
            found = read.to_numpy()
            plausible = (found >= _EARLIEST) & (found < _LATEST)
            times[unread[plausible]] = found[plausible]
            local[unread] = not (form["utc"] or form["offset"])
        if np.isnat(times[row]):
            return _Reading(times, local, row)
    return _Reading(times, local, None)


def _pattern(form: re.Match[str], day_first: bool, short_years: bool) -> str | None:
    day_and_month = ["%d", "%m"] if day_first else ["%m", "%d"]
    if len(form["first"]) == 4:
        date = ["%Y", "%m", "%d"]
    elif len(form["last"]) == 4:
        date = [*day_and_month, "%Y"]
    elif short_years:
        date = [*day_and_month, "%y"]
    else:
        return None  # 25-03-04 could start with its year.
    pattern = form["mark"].join(date)
    if form["gap"]:
        pattern += form["gap"] + ("%I:%M" if form["half"] else "%H:%M")
    for part, code in (("seconds", ":%S"), ("fraction", "%.f"), ("half", " %p"), ("utc", form["utc"])):
        if form[part]:
            pattern += code
    return pattern + (form["space"] + "%#z" if form["offset"] else "")


def _to_utc(times: Times, timezone: str) -> Times:
    """NaT where the local clock skipped or repeated the time."""
    zoned = pl.Series(times).dt.replace_time_zone(timezone, ambiguous="null", non_existent="null")
    return zoned.to_numpy()

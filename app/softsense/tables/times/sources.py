"""Finding the columns that hold times, from their headers and their first cells."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from softsense.tables.arrays import Floats, matching, mostly, mostly_matching
from softsense.tables.names import column_named
from softsense.tables.options import ReadOptions
from softsense.tables.times.forms import CLOCK, COUNTS, LIKE_A_DATE, read_counted, read_written
from softsense.tables.values.numbers import any_number
from softsense.tables.vocabulary import LATER_WORD, TIME_ROLES, TIME_WORD, folded, role_of

SPREADSHEET_DAY_ZERO = r"^(1899-12-3[01]|1900-01-0[01]|1904-01-01)[ T]"
"""A time of day in a cell that is formatted as a date."""

_PARTS = {
    "year": "year|yr|yyyy|jahr|ano|annee|年",
    "month": "month|mon|monat|mes|mois|月",
    "day": "day|dd|tag|dia|jour|日",
    "hour": "hour(ending|beginning)?|hr|hh|stunde|时",
    "minute": "minute|min|分",
    "second": "second|sec|ss|秒",
    "millisecond": "millitm|msec|millis(econds?)?",
}
# Headers that may mean a time, or data, or a difference in temperature.
_VAGUE = ("data", "dt", "ts")
# Numbers are taken for times only within these years, or a flow of 20,000 would be a date.
_FIRST, _LAST = np.datetime64("1980", "us"), np.datetime64("2060", "us")
_FIRST_UNNAMED = np.datetime64("2000", "us")


@dataclass(frozen=True)
class Source:
    """The columns that give one time."""

    date: int
    count: str | None = None
    """The key in `COUNTS`, if the date is a number that counts from a start."""
    month_and_day: tuple[int, ...] = ()
    """If `date` holds the year alone."""
    added: tuple[tuple[str, int], ...] = ()
    """`clock` or a unit such as `hour`, and the column that is added to the date."""
    numeric: bool = False

    @property
    def columns(self) -> list[int]:
        return [self.date, *self.month_and_day, *(column for _, column in self.added)]


def find_sources(
    names: Sequence[str], labels: Sequence[str], sample: Sequence[pl.Series], options: ReadOptions
) -> list[Source]:
    """Every time in the file, from left to right. `sample` has each column's first filled cells."""
    if options.time_format == "none":
        return []
    wanted = None if options.time_column is None else column_named(names, options.time_column, "time column")
    dates, clocks = (
        mostly_matching(sample, LIKE_A_DATE),
        mostly_matching(sample, f"{CLOCK}|{SPREADSHEET_DAY_ZERO}"),
    )
    sources = [Source(column) for column in dates - clocks]
    if options.time_format and wanted is None and not sources:
        wanted = next((column for column, label in enumerate(labels) if role_of(label) in TIME_ROLES), 0)
    parts = {
        part: column
        for column, label in enumerate(labels)
        for part, pattern in _PARTS.items()
        if re.fullmatch(pattern, folded(label)) and (any_number(sample[column]) % 1 == 0).all()
    }
    for column, label in enumerate(labels):
        named = column == wanted or role_of(label) in TIME_ROLES
        if column not in dates | clocks and (
            named or (not dates and (column == 0 or (not label and column < 3)))
        ):
            source = _numeric_source(column, label, sample[column], named)
            sources += [source] if source else []
    if not sources and {"year", "month", "day"} <= parts.keys():
        sources = [Source(parts["year"], month_and_day=(parts["month"], parts["day"]))]
    if not sources:
        sources = [Source(column) for column in _unknown_forms(labels, sample) - clocks][:1]

    sources.sort(key=lambda source: source.date)
    taken = {column for source in sources for column in source.columns}
    for place, source in enumerate(sources):
        if lacks_clock(source, sample[source.date]):
            added = _time_of_day(source.date, len(sources) == 1, labels, sample, clocks, parts, taken)
            sources[place] = replace(source, added=added)
            taken |= set(sources[place].columns)
        if "millisecond" in parts and len(sources) == 1:
            sources[0] = replace(sources[0], added=(*sources[0].added, ("millisecond", parts["millisecond"])))
    if wanted is not None and wanted not in taken:
        sources = sorted([*sources, Source(wanted)], key=lambda source: source.date)
    if options.time_format:
        count = options.time_format if options.time_format in COUNTS else None
        sources = [
            replace(source, count=count) if wanted in (None, source.date) else source for source in sources
        ]
    return sources


def is_later(label: str) -> bool:
    """Whether the header names something that happens to a sample after it is taken."""
    return role_of(label) not in TIME_ROLES and bool(LATER_WORD.search(folded(label)))


def _unknown_forms(labels: Sequence[str], sample: Sequence[pl.Series]) -> set[int]:
    """Columns that are called a time and are written like one. Reading them as text would lose the times."""
    return {
        column
        for column, label in enumerate(labels)
        if role_of(label) in TIME_ROLES
        and mostly(
            matching(sample[column], r"\d\D+\d+\D+\d|\d\D{3,}\d\d|^(19|20)\d\d-\d\d$")
            & np.isnan(any_number(sample[column]))
        )
        and not mostly(matching(sample[column], r"^[\d:.,]+$|^\d+ days? "))
    }


def _numeric_source(column: int, label: str, cells: pl.Series, named: bool) -> Source | None:
    """Without a header that says so, numbers must also tick like a clock, which a totaliser does not."""
    numbers = any_number(cells)
    known = ~np.isnan(numbers)
    if not mostly(known) or (not named and (role_of(label) or known.sum() < 3)):
        return None
    readings = {count: read_counted(numbers[known], count) for count in COUNTS}
    if cells.filter(known).str.contains(r"^(19|20)\d{6}(\d{4}|\d{6})?$").all():
        readings = {"": read_written(cells.filter(known), "ymd")} | readings
    for count, stamps in readings.items():
        inside = (stamps.times >= (_FIRST if named or not count else _FIRST_UNNAMED)) & (stamps.times < _LAST)
        if inside.mean() < 0.9 or (count == "wincc" and folded(label) != "timems"):
            continue
        steps = np.diff(stamps.times[inside]) / np.timedelta64(1, "s")
        whole_days = count == "excel" and bool((numbers[known] % 1 == 0).all())
        if count == "excel" and re.search(r"[\W_](m?s|secs?|seconds|min|h)\W?$", label.casefold()):
            continue
        ordered = bool((steps >= 0).all() or (steps <= 0).all()) and steps.any()
        regular = ordered and not whole_days and (not count or _ticks(steps))
        if regular or (named and (ordered or folded(label) not in _VAGUE)):
            return Source(column, count or None, numeric=True)
    return None


def _ticks(steps: Floats) -> bool:
    usual = abs(float(np.median(steps[steps != 0])))
    return mostly(abs(steps[steps != 0]) == usual) and (usual in (1, 2, 5, 10, 15, 20, 30) or usual % 60 == 0)


def lacks_clock(source: Source, cells: pl.Series) -> bool:
    if source.added:
        return False
    if source.count:
        return source.count == "excel" and not (any_number(cells) % 1 > 0).any()
    timed = cells.str.replace(r"(?i)[ T](0?0[:.]00([:.]00(\.0+)?)?|12:00(:00)? ?am)$", "")
    return not mostly(matching(timed, r":\d\d|\d[ T]\d\d?\.\d\d|\d{12}|T\d"))


def _time_of_day(
    date: int,
    alone: bool,
    labels: Sequence[str],
    sample: Sequence[pl.Series],
    clocks: set[int],
    parts: dict[str, int],
    taken: set[int],
) -> tuple[tuple[str, int], ...]:
    """The columns that complete a date. If it is not the file's only one, they must stand beside it."""
    distant = sorted(clocks) if alone else []
    for column in (date + 1, date - 1, *distant):
        if column in taken or not 0 <= column < len(labels):
            continue
        label, beside = labels[column], column not in distant or abs(column - date) == 1
        timely = role_of(label) in TIME_ROLES
        if column in clocks and not re.search("duration|elapsed|runtime|dauer", folded(label)):
            if (
                timely
                or (beside and is_later(label) <= is_later(labels[date]))
                or (TIME_WORD.search(folded(label)) and not is_later(label))
            ):
                return (("clock", column),)
        # A number may be a duration, unless a date has several rows or it is padded like 0600.
        elif (
            timely
            and folded(label) not in _VAGUE
            and len(sample[column])
            and (
                sample[date].is_duplicated().any()
                or len(sample[date]) < len(sample[column])
                or matching(sample[column], r"^0\d[.h]?[0-5]\d$").any()
            )
        ):
            numbers = any_number(sample[column])
            if mostly(matching(sample[column], r"^\d\d?[.h]\d\d$")) and (numbers >= 1).any():
                return (("clock", column),)
            if mostly((numbers >= 0) & (numbers < 1)) and not (numbers > 1).any():
                return (("day", column),)
            if mostly(numbers % 1 == 0):
                return (("hour" if np.nanmax(numbers) <= 24 else "digits", column),)
    units = ("hour", "minute", "second") if alone and "hour" in parts else ()
    return tuple((unit, parts[unit]) for unit in units if unit in parts)

"""A local clock -> UTC, through the hours that daylight saving repeats and skips."""

from dataclasses import dataclass
from typing import Literal
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from softsense.errors import Invalid
from softsense.tables.arrays import Indices, Mask, Times
from softsense.tables.times.forms import Stamps
from softsense.tables.wording import quoted

_MICROSECONDS_A_DAY = 86_400_000_000
_BEFORE_THE_CHANGE = np.timedelta64(3, "h")


@dataclass(frozen=True)
class Instants:
    """Times in UTC. In an hour that the clock repeats, `early` and `late` differ."""

    early: Times
    late: Times
    skipped: Mask
    dates_only: bool

    def of(self, rows: Indices) -> tuple[Times, Mask]:
        """One series' times, and which of them lay in a repeated hour. `rows` are in file order."""
        times = self.early[rows]
        if self.late is self.early:
            return times, np.zeros(len(rows), np.bool_)
        late = self.late[rows]
        twice = times != late
        if twice.any():
            steps = np.diff(times)
            newest_first = (steps < np.timedelta64(0)).sum() > (steps > np.timedelta64(0)).sum()
            places = np.flatnonzero(twice)[:: -1 if newest_first else 1]
            years = times[places].astype("M8[Y]")
            for year in np.unique(years):
                hour = places[years == year]
                second = hour[_second_pass(times[hour])]
                times[second] = late[second]
        return times, twice


def is_timezone(name: str) -> bool:
    """polars has a list of zones of its own, so it is asked too."""
    try:
        ZoneInfo(name)
        to_utc(np.array(["2000"], "M8[us]"), name, "earliest")
    except (KeyError, ValueError, OSError, pl.exceptions.PolarsError):
        return False
    return True


def check_timezone(timezone: str) -> None:
    if not is_timezone(timezone):
        raise Invalid(
            f"The time zone {quoted(timezone)} is unknown. Set `timezone` to a name such as UTC or Europe/Berlin."
        )


def in_utc(stamps: Stamps, timezone: str) -> Instants:
    dates_only = not (stamps.times.view(np.int64)[stamps.read] % _MICROSECONDS_A_DAY).any()
    if timezone == "UTC" or not stamps.local.any():
        return Instants(stamps.times, stamps.times, np.zeros(len(stamps.times), np.bool_), dates_only)
    early = np.where(stamps.local, to_utc(stamps.times, timezone, "null"), stamps.times)
    unclear = np.flatnonzero(np.isnat(early) & stamps.read)
    late, local = early.copy(), stamps.times[unclear]
    early[unclear], late[unclear] = to_utc(local, timezone, "earliest"), to_utc(local, timezone, "latest")
    # A time in the skipped hour comes from a clock that had not yet been put forward.
    skipped = np.isnat(early) & stamps.read
    before = to_utc(stamps.times[skipped] - _BEFORE_THE_CHANGE, timezone, "earliest")
    early[skipped] = late[skipped] = before + _BEFORE_THE_CHANGE
    return Instants(early, late, skipped, dates_only)


def _second_pass(times: Times) -> Mask:
    """The rows after the clock went back; or, if their order does not show that, each time's repeats."""
    back = np.flatnonzero(times[1:] < times[:-1])
    if len(back) == 1:
        second: Mask = np.arange(len(times)) > back[0]
        if all(len(np.unique(times[part])) == part.sum() for part in (second, ~second)):
            return second
    return ~pl.Series(times).is_first_distinct().to_numpy()


def to_utc(times: Times, timezone: str, ambiguous: Literal["earliest", "latest", "null"]) -> Times:
    return (
        pl.Series(times).dt.replace_time_zone(timezone, ambiguous=ambiguous, non_existent="null").to_numpy()
    )
